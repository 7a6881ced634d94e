package mutation

import (
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/protocol/task"
)

// keepsState matches PHP that can carry a value from one test to the next.
var keepsState = regexp.MustCompile(`(?i)\bstatic\s+([?\w\\|]+\s+)?\$|::\$|\$GLOBALS|\bglobal\s+\$|\$_(ENV|SERVER|SESSION)\b|\b(putenv|ini_set|setlocale|date_default_timezone_set)\s*\(`)

// testsStandApart reports whether nothing suggests that one test of a unit can leave something behind for another.
// A mutant can then show only in the tests that enter it.
func (s *openSuite) testsStandApart(unit coveringUnit) bool {
	if unit.Fingerprint == "" || len(unit.Files) > 1 {
		return false
	}
	test := unit.Files[0].Path
	if s.found.Catalog.Find(test).Whole || len(s.found.Forecast[test].Past.Writes) > 0 {
		return false
	}
	return !s.loadsState(unit.Unit)
}

// loadsState reports whether one of the project's own scripts that the unit loads may keep state. Laravel's
// own user factory keeps a hashed password, so factories do not count.
func (s *openSuite) loadsState(unit task.Unit) bool {
	ws := s.found.Workspace
	return slices.ContainsFunc(s.filesOf(unit), func(file string) bool {
		if _, known := s.stateful[file]; known {
			return s.stateful[file]
		}
		s.stateful[file] = false
		if strings.HasSuffix(file, ".php") && !project.Under(file, ws.Settings.Toolchain.Vendor) && !project.Under(file, "database/factories") {
			text, err := maxFileSize.ReadFile(ws.Project.Path(file))
			s.stateful[file] = bounded.IsRefusal(err) || keepsState.Match(text)
		}
		return s.stateful[file]
	})
}
