package tree

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var devices = regexp.MustCompile(`^/(dev|proc/[^/]+/fd)/`)

// CannotHoldReport reports whether what is written to an absolute path would not get a file of its own:
// the path is a folder, a pipe, a device, "-" or a descriptor. A descriptor is told by its name, since
// a redirected stdout is a regular file, and the daemon's is not the caller's.
func CannotHoldReport(path string) bool {
	if filepath.Base(path) == "-" || (devices.MatchString(path) && !strings.HasPrefix(path, "/dev/shm/")) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
