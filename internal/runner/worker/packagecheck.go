package worker

import (
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/lockfile"
	"probe/internal/project/tree"
)

// A packageCheck looks at the packages' cached scripts while the standby starts the test framework, instead of before.
// They are thousands, and seldom change. PackageCheck.php holds the job before the project's bootstrap until the look is over.
type packageCheck struct {
	file string
	lock *lockfile.Lock
	// prefix is how the path of each script of a package begins.
	prefix string
}

// beginPackageCheck returns nil unless the job may be sent ahead of that look.
func (r *running) beginPackageCheck() *packageCheck {
	standby := r.parent.standby
	if standby == nil || standby.key != r.request.Standby || r.uncached {
		return nil
	}
	file := filepath.Join(r.scratch, "package-check")
	lock, err := lockfile.Try(file)
	if err != nil {
		return nil
	}
	return &packageCheck{file: file, lock: lock, prefix: r.request.Vendor + string(os.PathSeparator)}
}

// covers reports whether the script is left to this check. A nil one covers none.
func (c *packageCheck) covers(script string) bool {
	return c != nil && strings.HasPrefix(script, c.prefix)
}

// finish looks at the scripts, and reports whether the job may go on. If not, the lock's file stays, and the job ends itself.
// It uses one core, since PHP needs another.
func (c *packageCheck) finish(cached scripts) (passed bool) {
	if c == nil {
		return true
	}
	defer c.lock.Release()
	for path, signature := range cached {
		if c.covers(path) && tree.Stat(path) != signature {
			return false
		}
	}
	return os.Remove(c.file) == nil
}
