package tree

import (
	"io"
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

// HasContent reports whether writing to the path would replace something.
func HasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// Head returns the first bytes of a regular file, from which its kind can be told. It is empty for any other path.
func Head(path string, size int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}
