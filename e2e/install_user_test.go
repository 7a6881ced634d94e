package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const nobody = 65534

// An account is a user of the machine, with the PHP and the Go caches that this user can reach.
type account struct {
	// credential is nil for the user who runs the tests.
	credential *syscall.Credential
	stack      stack
	goEnv      map[string]string
	// folder is what the account calls its projects.
	folder string
}

func ownAccount(t *testing.T) account {
	t.Helper()
	a := account{stack: defaultStack(t), folder: "my project", goEnv: map[string]string{"GOPROXY": "off", "GOTOOLCHAIN": "local"}}
	for _, name := range []string{"GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		a.goEnv[name] = strings.TrimSpace(onHost(t, ".", "go", "env", name))
	}
	return a
}

// unprivilegedAccount copies what it needs out of root's home, whose permissions stay as they are.
func unprivilegedAccount(t *testing.T) account {
	t.Helper()
	a := ownAccount(t)
	a.credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	must(t, os.Chmod(shared.root, 0o711))
	reach := exec.CommandContext(t.Context(), "test", "-x", shared.root, "-a", "-x", filepath.Join(a.goEnv["GOROOT"], "bin", "go"))
	reach.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential}
	if err := reach.Run(); err != nil {
		skipLoudly(t, "the user %d cannot reach TMPDIR or GOROOT: %v", nobody, err)
	}

	dir, err := os.MkdirTemp(shared.root, "")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	onHost(t, "..", "scripts/php-stack/copy", filepath.Dir(a.stack.composerHome), filepath.Join(dir, "stack"))
	a.stack.php, a.stack.composerHome = filepath.Join(dir, "stack", "bin", "php"), filepath.Join(dir, "stack", "composer")
	for name, files := range goCacheFiles(t, a.goEnv["GOCACHE"], a.goEnv["GOMODCACHE"]) {
		to := filepath.Join(dir, name)
		must(t, os.Mkdir(to, 0o755))
		onHost(t, a.goEnv[name], "cp", append([]string{"-R", "--parents", "--reflink=auto", "--target-directory=" + to}, files...)...)
		a.goEnv[name] = to
	}
	onHost(t, dir, "chown", "-R", fmt.Sprintf("%d:%d", nobody, nobody), ".")
	return a
}

// goCacheFiles lists, for each of Go's two caches, what `make build` reads from it.
func goCacheFiles(t *testing.T, buildCache, moduleCache string) map[string][]string {
	t.Helper()
	const format = "{{.BuildID}}\t{{.Export}}\t{{with .Module}}{{if not .Main}}{{.Dir}}\t{{.GoMod}}{{end}}{{end}}"
	files, seen := map[string][]string{}, map[string]bool{}
	add := func(name, cache string, patterns ...string) {
		for _, pattern := range patterns {
			matches, _ := filepath.Glob(pattern)
			for _, path := range matches {
				if !seen[path] {
					seen[path], files[name] = true, append(files[name], strings.TrimPrefix(path, cache+"/"))
				}
			}
		}
	}
	for line := range strings.Lines(onHost(t, "..", "env", "CGO_ENABLED=0", "go", "list", "-trimpath", "-deps", "-export", "-f", format, "./cmd/...")) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		// A build id begins with the start of the key under which the cache lists the package.
		action, _, _ := strings.Cut(fields[0], "/")
		if key, err := base64.RawURLEncoding.DecodeString(action); err == nil && len(key) > 0 {
			add("GOCACHE", buildCache, fields[1], filepath.Join(buildCache, hex.EncodeToString(key[:1]), hex.EncodeToString(key)+"*-a"))
		}
		if len(fields) == 4 {
			download := strings.TrimSuffix(fields[3], ".mod")
			add("GOMODCACHE", moduleCache, fields[2], fields[3], download+".info", download+".ziphash")
		}
	}
	return files
}

// onHost runs a program that must succeed, with the environment of the tests themselves, and returns its stdout.
func onHost(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", excerpt(cmd.String()), err, out, &stderr)
	}
	return string(out)
}

// A newcomer is an account in a project that has no Probe yet.
type newcomer struct {
	*project
	account account
}

func (a account) arrive(t *testing.T, layers ...string) *newcomer {
	t.Helper()
	n := &newcomer{project: emptyProject(t, a.stack, a.folder), account: a}
	n.lay(layers...)
	n.keepVendor()
	n.own()
	return n
}

// own gives the account what the test has written to the sandbox.
func (n *newcomer) own() {
	n.t.Helper()
	if n.account.credential != nil {
		n.tool("chown", "-R", fmt.Sprintf("%d:%d", nobody, nobody), n.sandbox)
	}
}

func (n *newcomer) prepare(name string, args ...string) *exec.Cmd {
	cmd := n.command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: n.account.credential}
	return cmd
}

func (n *newcomer) run(name string, args ...string) *call {
	n.t.Helper()
	return n.launch(n.prepare(name, args...))
}

// do runs a program that must succeed, and returns its stdout.
func (n *newcomer) do(name string, args ...string) string {
	n.t.Helper()
	c := n.run(name, args...)
	if c.exitCode() != 0 {
		n.t.Fatalf("%s", c)
	}
	return c.stdout.String()
}

// stopAtEnd stops the daemon that this copy of Probe starts.
func (n *newcomer) stopAtEnd(probe string) {
	n.t.Cleanup(func() { n.do(probe, "stop", "--project="+n.root) })
}
