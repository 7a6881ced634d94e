package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"probe/internal/testkit/stacks"
)

// A stack is one PHP binary and the packages that projects install for it.
type stack struct {
	php string
	// vendors maps the first layer of a project (phpunit, laravel or pest) to its vendor folder.
	vendors map[string]string
	// classicLaravel is set before Laravel 11, whose applications bring their own kernels and config.
	classicLaravel bool
	composerHome   string
	env            map[string]string
	// bin is the folder of Probe's binaries, or empty for the usual one.
	bin string
}

func debianStack(t testing.TB, suite string) stack {
	t.Helper()
	cache := stacks.Cache(t)
	return stack{
		php: stacks.PHP(t, suite),
		vendors: map[string]string{
			"phpunit": filepath.Join(cache, "vendors", suite+"-phpunit", "vendor"),
			"laravel": filepath.Join(cache, "vendors", suite, "vendor"),
		},
		classicLaravel: suite != "forky",
		composerHome:   filepath.Join(cache, "stacks", suite, "composer"),
	}
}

// defaultStack is PHP 8.4, Laravel 13 and PHPUnit 13.
func defaultStack(t testing.TB) stack {
	t.Helper()
	return debianStack(t, "forky")
}

func php85Stack(t testing.TB) stack {
	t.Helper()
	s := defaultStack(t)
	s.php = filepath.Join(stacks.Cache(t), "php85", "bin", "php")
	if _, err := os.Stat(s.php); err != nil {
		skipLoudly(t, "PHP 8.5 is not installed; `make setup` gets it where it can: %v", err)
	}
	return s
}

func (s stack) inProcessMode() stack {
	s.env = map[string]string{"PROBE_SELECTIVE_MODE": "process"}
	return s
}

func (s stack) withoutWarmUp() stack {
	s.env = map[string]string{"PROBE_DAEMON_WARM": "false"}
	return s
}

// aboutPHP is for tests whose subject is the PHP side. They take Go through paths that the other tests
// take under the race detector, which would double their time.
func (s stack) aboutPHP() stack {
	s.bin = shared.fastBin
	return s
}
