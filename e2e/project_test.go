package e2e

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// A project is a PHP project in a sandbox of its own, with an environment built from scratch.
// When the test ends it stops the daemon, and fails on a race report or a process left behind.
type project struct {
	t       testing.TB
	stack   stack
	sandbox string // holds the project, its HOME and its TMPDIR
	root    string
	cwd     string
	env     map[string]string
	coord   string
	runner  string // the plain runner, relative to root

	borrowed string // the source of the vendor folder that goes back to the pool
	usedCLI  bool
}

// newProject builds a project from layers in testdata/projects, on the default stack.
func newProject(t testing.TB, layers ...string) *project {
	t.Helper()
	p := emptyProject(t, defaultStack(t), "project")
	p.lay(layers...)
	return p
}

// emptyProject makes a sandbox with an empty project root at dir.
func emptyProject(t testing.TB, s stack, dir string) *project {
	t.Helper()
	must(t, shared.watchSources())
	// Not t.TempDir, whose long names leave no room for a socket in the sandbox.
	sandbox, err := os.MkdirTemp(shared.root, "")
	must(t, err)
	p := &project{
		t: t, stack: s, sandbox: sandbox,
		root:   filepath.Join(sandbox, dir),
		cwd:    filepath.Join(sandbox, dir),
		coord:  filepath.Join(cmp.Or(s.bin, shared.bin), "probe-coord"),
		runner: "vendor/bin/phpunit",
	}
	for _, folder := range []string{dir, "home", "tmp", "scratch", "races"} {
		must(t, os.MkdirAll(filepath.Join(sandbox, folder), 0o700))
	}
	p.env = map[string]string{
		"PATH":    filepath.Dir(s.php) + ":/usr/bin:/bin",
		"HOME":    filepath.Join(sandbox, "home"),
		"TMPDIR":  filepath.Join(sandbox, "tmp"),
		"SCRATCH": p.scratch(""),
		"LANG":    "C.UTF-8",
		"GORACE":  "atexit_sleep_ms=0 log_path=" + filepath.Join(sandbox, "races", "report"),
		// The same plan on every machine.
		"PROBE_SELECTIVE_WORKERS": "2",
		"GIT_CONFIG_NOSYSTEM":     "1",
		"GIT_CEILING_DIRECTORIES": shared.root,
	}
	maps.Copy(p.env, s.env)
	p.write(filepath.Join(p.env["HOME"], ".gitconfig"), "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n")
	t.Cleanup(p.close)
	return p
}

// lay writes each layer over those before it. The first decides which packages are installed.
func (p *project) lay(layers ...string) {
	p.t.Helper()
	for _, layer := range layers {
		p.unpack(layer)
		if layer == "laravel" && p.stack.classicLaravel {
			p.unpack("laravel-classic")
		}
	}
	if source, ok := p.stack.vendors[layers[0]]; ok {
		p.borrowVendor(source)
	}
}

func (p *project) unpack(layer string) {
	p.t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "projects", layer+".txtar"))
	must(p.t, err)
	for _, file := range archive.Files {
		p.write(file.Name, string(file.Data))
	}
}

func (p *project) borrowVendor(source string) {
	p.t.Helper()
	must(p.t, shared.vendors.lend(source, p.path("vendor")))
	p.borrowed = source
	_, err := os.Stat(p.path("vendor/bin/pest"))
	if err == nil {
		p.runner = "vendor/bin/pest"
	}
}

// keepVendor must precede any change to vendor/, so that no other test inherits it.
func (p *project) keepVendor() { p.borrowed = "" }

func (p *project) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.root, name)
}

// scratch names a file outside the project. Fixtures find its folder in $SCRATCH.
func (p *project) scratch(name string) string { return filepath.Join(p.sandbox, "scratch", name) }

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.path(name))
	must(p.t, err)
	return string(data)
}

func (p *project) write(name, content string) {
	p.t.Helper()
	path := p.path(name)
	if strings.HasPrefix(path, p.path("vendor")+"/") {
		p.keepVendor()
	}
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	_, missing := os.Stat(path)
	must(p.t, os.WriteFile(path, []byte(content), 0o644))
	// A file that was only just written is not cached, and the tests are about the cache.
	if past := time.Now().Add(-time.Hour); missing != nil {
		must(p.t, os.Chtimes(path, past, past))
	}
}

// multiply replaces a file by count copies, with NNN in its name and content standing for 1 to count.
func (p *project) multiply(template string, count int) {
	p.t.Helper()
	content := p.read(template)
	must(p.t, os.Remove(p.path(template)))
	for n := 1; n <= count; n++ {
		number := strings.NewReplacer("NNN", strconv.Itoa(n))
		p.write(number.Replace(template), number.Replace(content))
	}
}

// takeTrace returns and forgets the lines that tests gave to Tests\Trace::add.
func (p *project) takeTrace() []string {
	p.t.Helper()
	data, err := os.ReadFile(p.scratch("trace"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	must(p.t, errors.Join(err, os.Remove(p.scratch("trace"))))
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

func (p *project) environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(p.env)) {
		environ = append(environ, name+"="+p.env[name])
	}
	return environ
}
