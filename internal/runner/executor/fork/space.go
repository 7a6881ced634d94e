package fork

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"probe/internal/base/fault"
)

// minSpace is what a slot must still be able to write for a failure to be believed.
const minSpace = 256 << 10

// CheckSpace is an error if the slot's disk is full. A fork keeps its report, databases and views
// there, so a failure on a full disk says nothing about the user's code.
func (h *Host) CheckSpace() error {
	path := filepath.Join(h.Dir, "space")
	err := os.WriteFile(path, make([]byte, minSpace), 0o600)
	_ = os.Remove(path)
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT} {
		if errors.Is(err, full) {
			machine, _ := os.Hostname()
			return fault.New(fault.State, "A runner on %s cannot write its scratch files in %s: %v. Free some space there.", machine, h.Dir, full)
		}
	}
	return nil
}
