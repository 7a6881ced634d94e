package executor

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"probe/internal/base/fault"
)

// leastSpace is what a slot must still be able to write for a failure to be believed.
const leastSpace = 256 << 10

// checkSpace is an error if the slot's disk is full. A fork keeps its report, databases and views
// there, so a failure on a full disk says nothing about the user's code.
func (s *Slot) checkSpace() error {
	path := filepath.Join(s.dir, "space")
	err := os.WriteFile(path, make([]byte, leastSpace), 0o600)
	_ = os.Remove(path)
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT} {
		if errors.Is(err, full) {
			host, _ := os.Hostname()
			return fault.New("state", "A runner on %s cannot write its scratch files in %s: %v. Free some space there.", host, s.dir, full)
		}
	}
	return nil
}
