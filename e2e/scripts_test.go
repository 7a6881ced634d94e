package e2e

import (
	"os"
	"slices"
	"testing"
)

// topics lists the folders of scripts that run on the default stack.
func topics(t *testing.T) (names []string) {
	t.Helper()
	// The first holds the layers that scripts build on. The others need a stack of their own, and have a test of their own.
	others := []string{"projects", "coverage", "livewire", "pest"}
	entries, err := os.ReadDir("testdata")
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(others, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestScripts(t *testing.T) {
	t.Parallel()
	for _, topic := range topics(t) {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			s := defaultStack(t)
			if !slices.Contains([]string{"parity", "splitting", "flaky"}, topic) {
				s = s.aboutPHP()
			}
			// Warming up is work that a short script has no use for, but it must not make an answer stale.
			if !slices.Contains([]string{"parity", "staleness", "state", "commands"}, topic) {
				s = s.withoutWarmUp()
			}
			runScripts(t, s, topic+"/*")
		})
	}
}

// PHPUnit 9.6 has listeners in place of events, and every major version discovers tests in its own way.
func TestOlderStacks(t *testing.T) {
	t.Parallel()
	for _, suite := range []string{"trixie", "bookworm"} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			runScripts(t, debianStack(t, suite).aboutPHP().withoutWarmUp(), append(thoroughly(
				"verdicts/exit-zero", "verdicts/before-class-throws", "verdicts/data-provider-throws",
				"verdicts/test-file-does-not-parse", "verdicts/fail-on-risky", "verdicts/awkward-data-set-names",
				"discovery/excluded-group", "discovery/phpt", "discovery/depends-across-files",
				"discovery/process-isolation", "discovery/inherited-tests", "discovery/symbols-of-another-test-file",
				"state/cached-config", "state/exported-database", "staleness/disguised-view-edit",
				"graph/route-by-uri", "flags/filter", "reuse/primer", "reuse/skips", "reuse/data-files", "reuse/file-goes-between-two-checks", "outputs/config", "outputs/routes", "outputs/provider-listeners",
				"prepared/database-on-file", "prepared/database-traits", "prepared/seed", "prepared/foreign-keys", "prepared/migration-raises-events", "prepared/migration-makes-a-service",
				"debugging/command", "debugging/seed", "debugging/output", "snippets/after-commit", "snippets/request-to-a-named-guard", "snippets/extensions",
				"prepared/config", "prepared/routes", "prepared/domain-routes", "prepared/model-traits", "splitting/slow-file", "splitting/data-sets",
				"commands/short-forms", "commands/teamcity", "flaky/quarantine-hides-nothing",
			), "parity/*", "verdicts/fatal-error", "discovery/suite-layout", "prepared/database-in-memory", "reuse/declarations", "snippets/nothing-stays", "mutation/ways-of-loading")...)
		})
	}
}

// Laravel 8 words a failed request in its own way. Laravel 10 tells nothing of it under PHPUnit 11, which its stack has.
func TestFailedRequestOnLaravel8(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("only the full suite repeats this on an older stack")
	}
	runScripts(t, debianStack(t, "bookworm").aboutPHP().withoutWarmUp(), "debugging/failed-request")
}

// Before Laravel 11, a test can reach the database through Doctrine.
func TestTablesOnLaravel10(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("only the full suite repeats this on an older stack")
	}
	runScripts(t, debianStack(t, "trixie").aboutPHP().withoutWarmUp(), "outputs/tables")
}

func TestPHP85(t *testing.T) {
	t.Parallel()
	runScripts(t, php85Stack(t).aboutPHP(), "parity/*", "verdicts/fatal-error", "verdicts/fail-on-deprecation", "staleness/disguised-class-edit", "reuse/stream-parity", "outputs/routes")
}

func TestProcessMode(t *testing.T) {
	t.Parallel()
	runScripts(t, defaultStack(t).aboutPHP().inProcessMode(), append(thoroughly(
		"verdicts/killed-by-signal", "verdicts/reads-stdin", "verdicts/leaves-a-child-running",
		"discovery/depends-across-files", "state/cached-config", "prepared/database-in-memory", "outputs/config",
	), "parity/*", "verdicts/exit-zero", "verdicts/never-ends", "staleness/disguised-class-edit")...)
}
