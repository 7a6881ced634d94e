package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// nextJob stands in for a new machine and checkout. The mtimes are old enough for opcache, and differ from those of each earlier job.
func (s *script) nextJob(*testscript.TestScript, []string) {
	p := s.p
	p.env["CI"] = "true"
	state, _ := os.ReadDir(p.path(".probe"))
	for _, entry := range state {
		if entry.Name() != "cache" {
			must(p.t, os.RemoveAll(p.path(".probe/"+entry.Name())))
		}
	}
	must(p.t, filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(path, p.path(".probe")) {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}))
	// PHP has ctimes in whole seconds.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1100 * time.Millisecond)))
}
