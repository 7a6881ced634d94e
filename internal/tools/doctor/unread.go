package doctor

import (
	"os"
	"slices"
	"strings"

	"probe/internal/project/config"
)

// checkUnread points out settings in the places where a Laravel package would look, and Probe does not.
func (e *exam) checkUnread() {
	if _, err := os.Stat(e.call.Project.Path("config/probe.php")); err == nil {
		e.advise("unread settings", false, "Probe does not read config/probe.php. Its settings belong in "+config.File+
			"; with the Composer package, `php artisan probe:install` converts them.")
	}
	var unread []string
	for _, name := range e.call.Project.DotenvKeys() {
		if strings.HasPrefix(name, "PROBE_") && e.call.Env.Get(name) == "" && !slices.Contains(unread, name) {
			unread = append(unread, name)
		}
	}
	if len(unread) > 0 {
		e.advise("unread settings", false, "Probe does not read .env, which has "+strings.Join(unread, ", ")+". Export each, or set its key in "+config.File+".")
	}
}
