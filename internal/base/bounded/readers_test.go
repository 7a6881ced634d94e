package bounded_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/task"
	"probe/internal/runner/openapi"
	"probe/internal/suite/matrixfile"
	"probe/internal/tool"
	"probe/internal/tools/mutation/survey"
	"probe/internal/tools/mutation/triage"
	"probe/internal/tools/mutation/verdicts"
)

func errorOf[T any](_ T, err error) error { return err }

func TestEachReaderNamesFileSizeAndLimit(t *testing.T) {
	const spec = `{openapi: 3.0.0, paths: {/a: {$ref: part.yaml}}}`
	for _, c := range []struct {
		file, id string
		limit    bounded.Limit
		read     func(p project.Project) error
	}{
		{"probe.yaml", "config", bounded.MiB, func(p project.Project) error { return errorOf(config.Load(p.Root, nil)) }},
		{"phpunit.xml", "runner_config", 16 * bounded.MiB, func(p project.Project) error { return errorOf(p.FrameworkConfig("")) }},
		{"composer.json", "no_project", 16 * bounded.MiB, func(p project.Project) error { return errorOf(p.Packages(nil)) }},
		{"probe-ledger.yaml", "ledger", 16 * bounded.MiB, func(p project.Project) error { return errorOf(verdicts.Read(p.Root)) }},
		{"survey.json", "no_survey", 2048 * bounded.MiB, func(p project.Project) error { return errorOf(survey.Read(p.Path("survey.json"))) }},
		{"plan.json", "plan_missing", 2048 * bounded.MiB, func(p project.Project) error {
			return errorOf(matrixfile.ReadPlan(p.Path("plan.json"), "plan.json"))
		}},
		{"shard.json", "shard_missing", 2048 * bounded.MiB, func(p project.Project) error {
			return errorOf(matrixfile.Plan{}.ReadShard(p.Path("shard.json"), "shard.json"))
		}},
		{"verdicts.json", "usage", 16 * bounded.MiB, func(p project.Project) error {
			return errorOf(triage.Absorb(t.Context(), &tool.Call{Project: p, Cwd: p.Root}, triage.AbsorbInput{File: "verdicts.json"}))
		}},
		{"openapi.json", "spec", 32 * bounded.MiB, func(p project.Project) error {
			return errorOf(openapi.Examine(t.Context(), task.OpenAPI{Root: p.Root, Spec: "openapi.json"}))
		}},
		{"part.yaml", "spec", 32 * bounded.MiB, func(p project.Project) error {
			return errors.Join(os.WriteFile(p.Path("api.yaml"), []byte(spec), 0o600), errorOf(openapi.Examine(t.Context(), task.OpenAPI{Root: p.Root, Spec: "api.yaml"})))
		}},
	} {
		for want, create := range map[string]func(path string) error{
			fmt.Sprintf("it has %d bytes, and the limit is %s", c.limit+1, c.limit): func(path string) error {
				return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, int64(c.limit)+1))
			},
			"it is not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		} {
			root, err := filepath.EvalSymlinks(t.TempDir())
			if err := errors.Join(err, create(filepath.Join(root, c.file))); err != nil {
				t.Fatal(err)
			}
			err = c.read(project.Project{Root: root, Home: root + "/.probe"})
			if err == nil || string(fault.From(err).ID) != c.id || !strings.Contains(err.Error(), c.file) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %s with %q", c.file, err, c.id, want)
			}
		}
	}
}

func TestEndlessStdinIsRefused(t *testing.T) {
	zeros, err := os.Open("/dev/zero")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = zeros.Close() }()
	if err := new(triage.AbsorbInput).Complete(tool.Stdin{Reader: zeros}); err == nil || !strings.Contains(err.Error(), "the limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
}
