package doctor

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"probe/internal/bounded"
	"probe/internal/config"
)

var ownVariable = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*(?:export[ \t]+)?(PROBE_\w+)[ \t]*=`)

// checkUnread points out settings in the places where a Laravel package would look, and Probe does not.
func (e *exam) checkUnread() {
	if _, err := os.Stat(e.call.Project.Path("config/probe.php")); err == nil {
		e.advise("unread settings", false, "Probe does not read config/probe.php. Its settings belong in "+config.File+
			"; with the Composer package, `php artisan probe:install` converts them.")
	}
	dotenv, _ := bounded.Written.ReadFile(e.call.Project.Path(".env"))
	var unread []string
	for _, match := range ownVariable.FindAllStringSubmatch(string(dotenv), -1) {
		if name := match[1]; e.call.Env.Get(name) == "" && !slices.Contains(unread, name) {
			unread = append(unread, name)
		}
	}
	if len(unread) > 0 {
		e.advise("unread settings", false, "Probe does not read .env, which has "+strings.Join(unread, ", ")+". Export each, or set its key in "+config.File+".")
	}
}
