package phpunitargs

import (
	"strings"
	"testing"
)

func TestCheckPasses(t *testing.T) {
	for _, args := range []string{
		"", "-d memory_limit=1G", "-dprecision=5", "--filter total", "--order-by=random --random-order-seed 3", "--random-order",
		"--pr 4", "--todos", "--ci", "--covers=Cart", "--fail-on-warning", "--process-isolation", "--strict-coverage", "--headed",
	} {
		if err := Check("pest", strings.Fields(args)); err != nil {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for args, want := range map[string]string{
		"--update-snapshots":          "Run `pest --update-snapshots`",
		"--update-shards":             "replace shards.json",
		"--filter --update-snapshots": "deletes the snapshots",
		"--generate-base=x.xml":       "baseline",
		"-p":                          "--runners",
		"--coverage-text":             "only its own files",
		"--log-junit=x.xml":           "--junit",
		"--log-j=x.xml":               "same report",
		"--list-tests":                "--dry-run",
		"tests/Unit":                  "--tests",
		"--filter=a tests/Unit":       "--tests",
		"-cother.xml":                 "--configuration",
		"--testsuite Unit":            "--testsuite",
		"--stop-on-failure":           "--bail",
		"--":                          "does not know",
	} {
		if err := Check("pest", strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
