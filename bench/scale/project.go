package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/bench/internal/harness"
)

// A project is a generated project and its daemon.
type project struct {
	options
	root, home string
	modules    int
	// changed is the file that each call asks about, and covering a test that must be selected for it.
	changed, covering string
}

func newProject(o options, scratch string, modules int) *project {
	root := filepath.Join(scratch, fmt.Sprint("project-", modules))
	return &project{options: o, root: root, home: root + "-state", modules: modules, changed: servicePath(0), covering: testPath(1, 0)}
}

// answer is the part of Probe's results that the benchmark reads.
type answer struct {
	Selection string
	Selected  []string
	Ran, PID  int
}

func (p *project) subject() harness.Probe {
	return harness.Probe{Binary: p.probe, Dir: p.root, Env: harness.Environ("PROBE_PHP="+p.php, "PROBE_HOME="+p.home, "PROBE_FULL_SUITE_UNDER_MS=0")}
}

func (p *project) call(ctx context.Context, args ...string) (got answer, err error) {
	err = p.subject().Ask(ctx, &got, args...)
	return got, err
}

func (p *project) dryRun(ctx context.Context) error {
	got, err := p.call(ctx, "run_affected", "--paths="+p.changed, "--dry-run")
	if err != nil {
		return err
	}
	if got.Selection != "affected" || !slices.Contains(got.Selected, p.covering) {
		return fmt.Errorf("the selection is %q with %d files, and should be the affected ones, with %s", got.Selection, len(got.Selected), p.covering)
	}
	return nil
}

func (p *project) gitStatus(ctx context.Context) error {
	_, err := harness.Git(ctx, p.root, "status")
	return err
}

// edit makes a service of the last module call the changed file, or takes that back. So each edit
// changes the graph, and an answer from the graph before it lacks a test.
func (p *project) edit() error {
	path := filepath.Join(p.root, servicePath(p.modules-1))
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	callee := entitiesOf(0)[0]
	method := fmt.Sprintf("\n    public function audit(): int\n    {\n        return (new \\App\\%s\\Services\\%sService)->total(1);\n    }\n}\n", callee.Module, callee.Name)
	if before, added := strings.CutSuffix(string(source), method); added {
		source, p.covering = []byte(before+"}\n"), testPath(1, 0)
	} else {
		source, p.covering = []byte(strings.TrimSuffix(before, "}\n")+method), testPath(p.modules-1, 0)
	}
	return os.WriteFile(path, source, 0o644)
}

func (p *project) stop() error {
	if _, err := os.Stat(p.home); err != nil {
		return nil
	}
	return p.subject().Stop()
}
