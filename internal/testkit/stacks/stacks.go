// Package stacks finds the real PHP stacks that `make setup` lays out for the tests.
// A missing stack fails the test: skipping would hide that nothing was checked.
package stacks

import (
	"os"
	"path/filepath"
	"testing"
)

// Cache returns the folder that `make setup` fills.
func Cache(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("PROBE_DEV_CACHE"); dir != "" {
		return dir
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "probe-dev")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatalf("set PROBE_DEV_CACHE: %v", err)
	}
	return filepath.Join(home, ".cache", "probe-dev")
}

// PHP returns the PHP binary of a Debian suite: forky, trixie or bookworm.
func PHP(t testing.TB, stack string) string {
	t.Helper()
	php := filepath.Join(Cache(t), "stacks", stack, "bin", "php")
	if _, err := os.Stat(php); err != nil {
		t.Fatalf("the %s PHP stack is missing; run `make setup`: %v", stack, err)
	}
	return php
}
