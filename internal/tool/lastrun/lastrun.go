// Package lastrun keeps the recent runs that were not green, so that their failures can be opened and run again.
package lastrun

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project/store"
	"probe/results"
)

const (
	formatVersion = 1
	maxKept       = 50
	maxSessions   = 16
)

var validID = regexp.MustCompile(`^[a-z0-9]{1,32}$`)

// Record is one run. A green one without failures is kept only while it is the last.
type Record struct {
	ID     string         `json:"id"`
	Status results.Status `json:"status"`
	// Failures are all of them, forgiven ones too, in the detailed form.
	Failures []results.Failure `json:"failures,omitempty"`
	Retry    Retry             `json:"retry,omitzero"`
	// Tool is the one that ran. A run takes the place of that tool's failures only.
	Tool string `json:"-"`
	// Aside keeps the record from becoming the last run.
	Aside bool `json:"-"`
	// Throwaway keeps a green record from hiding the last run that was not one.
	Throwaway bool `json:"-"`
}

// Retry is the call that runs a record's failures again.
type Retry struct {
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
	Cwd   string          `json:"cwd"`
	// Root is where the caller saw the project.
	Root string `json:"root,omitempty"`
}

// SeenFrom moves the call's absolute paths to another view of the same folder, such as a container's.
func (r Retry) SeenFrom(root string) Retry {
	if r.Root == "" || r.Root == root {
		return r
	}
	opening := func(path string) []byte {
		quoted, _ := json.Marshal(path + "/")
		return quoted[:len(quoted)-1]
	}
	r.Input = bytes.ReplaceAll(r.Input, opening(r.Root), opening(root))
	inside, err := filepath.Rel(r.Root, r.Cwd)
	if err != nil || !filepath.IsLocal(inside) {
		inside = "."
	}
	r.Cwd, r.Root = filepath.Join(root, inside), root
	return r
}

// NewID returns a run's id.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Store holds a project's recent runs. Each MCP session has its own last run, and other callers share the project's.
type Store struct{ dir, session string }

// In returns the store in Probe's state folder. A session that has had a run of its own has its own last run.
func In(home, session string) Store { return Store{filepath.Join(home, "runs"), session} }

// index has the ids of the stored records, oldest first, and the last runs of the project and of recent sessions.
type index struct {
	Kept []string `json:"kept"`
	cursor
	Sessions []cursor `json:"sessions,omitempty"`
}

// cursor names stored records. An id that is not kept stands for a green run.
type cursor struct {
	Session string `json:"session,omitempty"`
	Last    string `json:"last"`
	// Beneath is the run that is the last again once a throwaway one has passed. It is nil unless Last is a throwaway one.
	Beneath *string `json:"beneath,omitempty"`
	// Red has each tool's latest run if that was not green, oldest first.
	Red []redRun `json:"red,omitempty"`
}

// redRun is a failed run that still counts as the last one, until the tool that made it, or the one that retries it, runs again.
type redRun struct {
	ID    string `json:"id"`
	Tool  string `json:"tool"`
	Retry string `json:"retry"`
}

func (c *cursor) move(record Record) {
	switch {
	case record.Aside:
	case !record.Throwaway:
		c.Red = slices.DeleteFunc(c.Red, func(red redRun) bool { return red.Tool == record.Tool || red.Retry == record.Tool })
		if record.Status != results.Passed {
			c.Red = append(c.Red, redRun{record.ID, record.Tool, record.Retry.Tool})
		}
		c.Last, c.Beneath = record.ID, nil
		if len(c.Red) > 0 {
			c.Last = c.Red[len(c.Red)-1].ID
		}
	case record.Status != results.Passed:
		c.Last, c.Beneath = record.ID, cmp.Or(c.Beneath, new(c.Last))
	case c.Beneath != nil:
		c.Last, c.Beneath = *c.Beneath, nil
	}
}

func (c cursor) names(id string) bool {
	return c.Last == id || (c.Beneath != nil && *c.Beneath == id) || slices.ContainsFunc(c.Red, func(red redRun) bool { return red.ID == id })
}

// cursorOf is nil if the session has had no run, other than throwaway ones that have passed since.
func (i *index) cursorOf(session string) *cursor {
	if at := slices.IndexFunc(i.Sessions, func(c cursor) bool { return c.Session == session && c.Last != "" }); at >= 0 {
		return &i.Sessions[at]
	}
	return nil
}

func (s Store) index() store.Document[index] {
	return store.Document[index]{Path: filepath.Join(s.dir, "index.json"), Version: formatVersion}
}

func (s Store) record(id string) store.Document[Record] {
	return store.Document[Record]{Path: filepath.Join(s.dir, "run-"+id+".json"), Version: formatVersion}
}

// Add makes the record the project's last run, unless it is green and another tool's failures stand.
func (s Store) Add(record Record) error {
	kept := record.Status != results.Passed || len(record.Failures) > 0
	if kept {
		if err := s.record(record.ID).Write(record); err != nil {
			return err
		}
	}
	// Most snippets change nothing here, and must not wait for the disk.
	if i, err := s.index().Read(); err == nil && record.Throwaway && !kept && i.Beneath == nil {
		if own := i.cursorOf(s.session); own == nil || own.Beneath == nil {
			return nil
		}
	}
	return s.index().Update(func(i *index) {
		i.move(record)
		if s.session != "" && !record.Aside {
			own := *cmp.Or(i.cursorOf(s.session), &cursor{Session: s.session})
			own.move(record)
			others := slices.DeleteFunc(i.Sessions, func(c cursor) bool { return c.Session == s.session })
			i.Sessions = append(others[max(0, len(others)-maxSessions+1):], own)
		}
		if kept {
			i.Kept = append(i.Kept, record.ID)
		}
		s.trim(i)
	})
}

// trim removes the oldest records that are nobody's last.
func (s Store) trim(i *index) {
	spare := len(i.Kept) - maxKept
	i.Kept = slices.DeleteFunc(i.Kept, func(id string) bool {
		if spare <= 0 || i.names(id) || slices.ContainsFunc(i.Sessions, func(c cursor) bool { return c.names(id) }) {
			return false
		}
		spare--
		if validID.MatchString(id) {
			_ = os.Remove(s.record(id).Path)
		}
		return true
	})
}

// Get returns the run with that id, or the last one for "". With no run so far, the last one is green.
func (s Store) Get(id string) (Record, error) {
	if id == "" {
		document, damaged := s.index(), false
		document.Damaged = func(string) { damaged = true }
		i, err := document.Read()
		if damaged {
			return Record{}, fault.New(fault.NoRun, "The record of the last run was damaged. Run the tests again.")
		}
		id = cmp.Or(i.cursorOf(s.session), &i.cursor).Last
		if err != nil || !slices.Contains(i.Kept, id) {
			return Record{Status: results.Passed}, err
		}
	}
	if validID.MatchString(id) {
		if record, err := s.record(id).Read(); err != nil || record.ID != "" {
			return record, err
		}
	}
	return Record{}, fault.New(fault.NoRun, "There is no run %q. Probe keeps the last %d that were not green; leave out --run for the last one.", id, maxKept)
}
