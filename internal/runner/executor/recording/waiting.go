package recording

import (
	"golang.org/x/sys/unix"

	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// mayHaveWaitedInVain reports whether the recorder may have caused a fork's timeout: a path that the fork had found
// has since gone or changed its permissions, and PHP's stat cache may have kept that from a loop that waited for it.
// A fork that found too many paths to name them all gives an empty one, which counts as gone.
func mayHaveWaitedInVain(t *fork.Transcript) bool {
	for found := range fork.All[event.Awaitable](t) {
		var now unix.Stat_t
		if unix.Stat(found.Path, &now) != nil || uint32(now.Mode) != found.Mode { //nolint:unconvert // It has 16 bits on macOS.
			return true
		}
	}
	return false
}
