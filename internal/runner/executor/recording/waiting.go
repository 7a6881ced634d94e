package recording

import (
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"probe/internal/base/bounded"
)

// mayHaveWaitedInVain reports whether the recorder may have caused the last fork's timeout: a path that the fork had found
// has since gone or changed its permissions, and PHP's stat cache may have kept that from a loop that waited for it.
// FoundPaths.php lists those in the scratch folder. If they were too many, one is empty, which counts as gone.
func mayHaveWaitedInVain(scratch string) bool {
	list, err := bounded.Generated.ReadFile(filepath.Join(scratch, "found"))
	if err != nil {
		return true
	}
	for entry := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }) {
		mode, path, _ := strings.Cut(entry, " ")
		var now unix.Stat_t
		if unix.Stat(path, &now) != nil || strconv.Itoa(int(now.Mode)) != mode {
			return true
		}
	}
	return false
}
