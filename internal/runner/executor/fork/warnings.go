package fork

import (
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
)

// mindsDeprecations matches a configuration that may fail a test for one. So does text that could
// not be decoded, which has zeros in it.
var mindsDeprecations = regexp.MustCompile(`(?i)deprecation|failOnAllIssues|Symfony\\+Bridge|phpunit-bridge|\x00`)

// MissedWarningCanFail reports whether the process missed a compiler's warning that could change a verdict.
// Packages are full of deprecations, which matter only to a project that asks for them.
func (h *Host) MissedWarningCanFail(exit worker.Exit, setup task.Setup) bool {
	if exit.MissedWarning == "" || exit.TimedOut {
		return false
	}
	if exit.MissedWarning != worker.Deprecation || h.Worker.HandlesErrors() {
		return true
	}
	configuration, err := os.ReadFile(h.Project.Path(setup.Configuration))
	if err == nil {
		configuration, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), configuration)
	}
	return err != nil || mindsDeprecations.Match(configuration)
}
