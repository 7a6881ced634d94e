package harness

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Run returns the standard output of a program whose whole environment is env. Any exit but 0 is
// an error that wraps *exec.ExitError, and comes with the output too.
func Run(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.Bytes(), fmt.Errorf("%s: %w\n%s%s", cmd, err, Tail(stdout.Bytes()), Tail(stderr.Bytes()))
	}
	return stdout.Bytes(), nil
}

// Environ is this process's environment with these NAME=VALUE pairs. It leaves out CI, with which
// Probe keeps no daemon and no call would be warm, and git's variables, which may name another repository.
func Environ(pairs ...string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CI=") || strings.HasPrefix(v, "GIT_") })
	return append(inherited, pairs...)
}

// EnvironWithoutSettings is Environ without the caller's PROBE_* variables, since each is a setting.
func EnvironWithoutSettings(pairs ...string) []string {
	inherited := slices.DeleteFunc(Environ(), func(pair string) bool { return strings.HasPrefix(pair, "PROBE_") })
	return append(inherited, pairs...)
}

// Git runs git with its defaults, whatever the user has configured.
func Git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return Run(ctx, dir, Environ("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1"), "git", args...)
}

// FindProgram returns a program's absolute path, which holds in any folder.
func FindProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// DevCache is the folder that make setup fills.
func DevCache() string {
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return cmp.Or(os.Getenv("PROBE_DEV_CACHE"), filepath.Join(caches, "probe-dev"))
}

// Tail is as much of a program's output as a message should quote.
func Tail(output []byte) []byte { return output[max(0, len(output)-2000):] }
