// Package compiled keeps the caches that packages compile, such as Twig's, from serving old code.
//
// Such a cache takes a script for fresh unless its source has a newer mtime, and so misses an edit that leaves
// none: `cp -p`, `rsync`, or a save within the same second. Which source a script came from is the package's
// secret. So a script expires after any such edit in the project. Expiring only dates it back, and the
// package then compiles it again by its own rule. A script that is loaded once more as it is goes by no
// such rule, and gets its date back. "Script" stands here for a cache's file of any format.
package compiled

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/tree"
)

// longAgo is not 0, which some caches take for a file that is missing.
const longAgo = 1

// Checker checks the scripts that one slot's processes have loaded. It is not for concurrent use.
type Checker struct {
	project project.Project
	// generated and sources are the project as it was first seen in that call. The second is nil until it is needed.
	call      string
	generated *generated
	sources   *sources
}

// NewChecker reads nothing until a process has loaded a compiled script.
func NewChecker(p project.Project) *Checker { return &Checker{project: p} }

// Use is the scripts that one process loaded, among which may be compiled ones.
type Use struct {
	Scripts []string
	Began   time.Time
	// Call identifies the call that the process was part of, and Vendor is the folder of its packages.
	Call, Vendor string
}

// Expire dates back the scripts that may be stale. It reports whether the process may have run one, and so must be repeated.
func (c *Checker) Expire(use Use) (repeat bool, err error) {
	if c.generated == nil || c.call != use.Call {
		c.call, c.generated, c.sources = use.Call, newGenerated(c.project), nil
	}
	use.Scripts = slices.DeleteFunc(slices.Clone(use.Scripts), func(script string) bool { return !c.generated.has(script) })
	if len(use.Scripts) == 0 {
		return false, nil
	}
	if c.sources == nil {
		c.sources = readSources(c.project, use.Vendor)
	}
	repeat, err = c.expire(use)
	if err != nil {
		return false, fault.New(fault.State, "A compiled file may be out of date, and cannot be marked so: %v. Delete it.", err)
	}
	return repeat, nil
}

func (c *Checker) expire(use Use) (repeat bool, err error) {
	// Slots share these caches. A note's mtime tells the others when a script was expired under them.
	notes := filepath.Join(c.project.RuntimeDir(), "expired")
	if err := os.MkdirAll(notes, 0o700); err != nil {
		return false, err
	}
	lock, err := lockfile.Folder(notes)
	if err != nil {
		return false, err
	}
	defer lock.Release()

	for _, script := range use.Scripts {
		note := filepath.Join(notes, string(tree.Sum(script)))
		isDatedBack := tree.Stat(script).Mtime == longAgo*int64(time.Second)
		switch {
		case isDatedBack && tree.Stat(note).Mtime < use.Began.UnixNano():
			err = restoreDate(script, note)
		case !isDatedBack && c.sources.mayOutdate(script):
			err = dateBack(script, note)
		}
		if err != nil {
			return false, err
		}
		repeat = repeat || tree.Stat(note).Mtime >= use.Began.UnixNano()
	}
	return repeat, nil
}

// dateBack leaves the script's own mtime in the note.
func dateBack(script, note string) error {
	if err := os.WriteFile(note, strconv.AppendInt(nil, tree.Stat(script).Mtime, 10), 0o600); err != nil {
		return err
	}
	err := os.Chtimes(script, time.Time{}, time.Unix(longAgo, 0))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	// The kernel's own stamp lags the clock.
	return os.Chtimes(note, time.Time{}, time.Now())
}

// restoreDate does nothing without a note, since the date is then not Probe's doing.
func restoreDate(script, note string) error {
	text, _ := bounded.Generated.ReadFile(note)
	mtime, _ := strconv.ParseInt(string(text), 10, 64)
	if mtime == 0 {
		return nil
	}
	return os.Chtimes(script, time.Time{}, time.Unix(0, mtime))
}
