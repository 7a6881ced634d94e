package store

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"probe/internal/base/bounded"
)

const (
	// abandonedAfter is the age at which another host's claim is taken to be that of a process which was killed.
	abandonedAfter = 20 * time.Second
	claimPoll      = 5 * time.Millisecond
)

// claim waits until it can make the file, which it fills with the host's name. That keeps out other hosts, which the
// kernel's lock may not reach, as from a container in a virtual machine. The caller holds that lock, so a claim of its own host is a dead one.
func claim(path string) (release func(), err error) {
	host, _ := os.Hostname()
	for began := time.Now(); ; time.Sleep(claimPoll) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			// Without a name, the claim still keeps everyone out.
			_, _ = file.WriteString(host)
			_ = file.Close()
			return func() { _ = os.Remove(path) }, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		holder, _ := bounded.Generated.ReadFile(path)
		info, err := os.Lstat(path)
		// The other host's clock may be ahead.
		if err == nil && (string(holder) == host || max(time.Since(info.ModTime()), time.Since(began)) > abandonedAfter) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
}
