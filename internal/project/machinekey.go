package project

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// MachineKey is a random secret that this user's checkouts share, and that lies in none of them.
// If it cannot be kept, each call gets a new one, which costs only the reuse of what it was used for.
func (p Project) MachineKey() string {
	fresh := rand.Text()
	dir, err := p.EnsureRuntimeDir()
	if err != nil {
		return fresh
	}
	file := filepath.Join(filepath.Dir(dir), "cache-key")
	kept, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		// A link fails if another process was first, and never shows half a key.
		draft := filepath.Join(dir, "cache-key."+rand.Text())
		if os.WriteFile(draft, []byte(fresh), 0o600) == nil {
			_ = os.Link(draft, file)
		}
		_ = os.Remove(draft)
		kept, err = os.ReadFile(file)
	}
	if err != nil || len(kept) != len(fresh) {
		return fresh
	}
	return string(kept)
}
