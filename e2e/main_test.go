package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// hangLimit turns a hang into a failure. No test measures speed with it.
const hangLimit = 3 * time.Minute

// shared is what all tests of one run have in common. Only TestMain assigns it.
var shared struct {
	root string // holds every file that the suite writes
	// bin has the binaries, with the race detector if the tests have it. fastBin never has it.
	bin, fastBin string
	vendors      *vendorPool
	servers      serverPool
	// watchSources must be called from a test: `go test` tracks no file read before m.Run.
	watchSources func() error
}

func TestMain(m *testing.M) {
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	root, err := os.MkdirTemp(roomInMemory(), "e2e")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()

	shared.root, err = filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	shared.bin = filepath.Join(shared.root, "bin")
	shared.vendors = &vendorPool{idle: map[string][]string{}}
	shared.watchSources = sync.OnceValue(watchSources)
	shared.fastBin = filepath.Join(shared.root, "fast")
	if err := errors.Join(build(shared.bin), build(shared.fastBin, "-race=false")); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shared.servers.stop()) }()
	m.Run()
	return nil
}

// roomInMemory names a tmpfs that can hold the suite's projects and run its programs, or is empty. Most of their files are short-lived.
func roomInMemory() string {
	const shm, needed = "/dev/shm", 6 << 30
	var disk unix.Statfs_t
	if os.Getenv("TMPDIR") != "" || unix.Statfs(shm, &disk) != nil || disk.Flags&unix.ST_NOEXEC != 0 || disk.Bavail*uint64(disk.Bsize) < needed {
		return ""
	}
	return shm
}

// build compiles as the tests were, or without the race detector as `make build` does. Go's cache then serves it.
func build(dir string, flags ...string) error {
	mode, cgo := "-trimpath", "CGO_ENABLED=0"
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) && !slices.Contains(flags, "-race=false") {
		mode, cgo = "-race", "CGO_ENABLED=1"
	}
	args := slices.Concat([]string{"build", mode, "-ldflags=-w", "-o", dir + "/"}, flags, []string{"probe/cmd/probe", "probe/cmd/probe-coord", "probe/cmd/probe-runner"})
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Env = append(os.Environ(), cgo)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the binaries: %w\n%s", err, out)
	}
	return nil
}

// watchSources lists the module's folders, which makes them inputs of `go test`'s cached result.
// This package imports none of the code that it tests, so a green result would otherwise outlive an edit.
func watchSources() error {
	return filepath.WalkDir("..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", ".probe", "vendor"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// leaveOutIfShort is for a test that repeats others on another stack or service, or under another fault.
func leaveOutIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("`make test-all` runs this")
	}
}

// thoroughly is the same for scripts.
func thoroughly(scripts ...string) []string {
	if testing.Short() {
		return nil
	}
	return scripts
}

// skipLoudly also reports the skip on stderr, or in the file that `make test` prints at its end.
func skipLoudly(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	report := os.Stderr
	if list, err := os.OpenFile(os.Getenv("PROBE_TEST_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		defer list.Close()
		report = list
	}
	fmt.Fprintf(report, "NOT CHECKED: %s: %s\n", t.Name(), reason)
	t.Skip(reason)
}
