package fork

import (
	"os"
	"regexp"

	"probe/internal/base/charset"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
)

// mindsDeprecations matches a configuration that may fail a test for one. So does text that could
// not be decoded, which has zeros in it.
var mindsDeprecations = regexp.MustCompile(`(?i)deprecation|failOnAllIssues|Symfony\\+Bridge|phpunit-bridge|\x00`)

// onlyDisplays matches PHPUnit's settings that change its report, and no verdict.
var onlyDisplays = regexp.MustCompile(`\bdisplayDetailsOn\w+`)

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
	return err != nil || mindsDeprecations.Match(onlyDisplays.ReplaceAll(charset.ToUTF8(configuration), nil))
}
