package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/suite/quarantine"
)

const (
	formatVersion = 1
	maxRuns       = 20
	lockEvery     = 20 * time.Millisecond
)

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// fileName is safe in a path. Names that differ only in what it cannot hold, or in case, still differ.
func fileName(name string) string {
	plain := unsafeInName.ReplaceAllString(name, "_")
	return plain[:min(len(plain), 40)] + "-" + string(tree.Sum(name))[:6]
}

// runStore is one pipeline's stored runs. Only the holder of its lock may write.
type runStore struct {
	project project.Project
	name    string
}

// index has the runs' ids, oldest first. Receipt is the newest in which a step has begun.
type index struct {
	Runs    []string `json:"runs"`
	Receipt string   `json:"receipt,omitempty"`
}

func (s runStore) path(name string) string {
	return filepath.Join(s.project.Home, "pipelines", "runs", fileName(s.name), name+".json")
}

func (s runStore) index() store.Document[index] {
	return store.Document[index]{Path: s.path("index"), Version: formatVersion}
}

func (s runStore) document(id string) store.Document[Run] {
	return store.Document[Run]{Path: s.path(unsafeInName.ReplaceAllString(id, "_")), Version: formatVersion}
}

func (s runStore) lockPath() string {
	return filepath.Join(s.project.RuntimeDir(), "pipeline-"+fileName(s.name)+".lock")
}

// lock waits for its turn for as long as wait returns nil.
func (s runStore) lock(ctx context.Context, wait func() error) (*lockfile.Lock, error) {
	_, err := s.project.EnsureRuntimeDir()
	err = errors.Join(err, s.project.EnsureHome())
	if err != nil {
		return nil, err
	}
	for {
		lock, err := lockfile.Try(s.lockPath())
		if !errors.Is(err, lockfile.ErrHeld) {
			return lock, err
		}
		if err := wait(); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockEvery):
		}
	}
}

// held reads a run for the holder of the lock, who knows that nobody else is working on it. It is nil if there is no such run.
func (s runStore) held(id string) (*Run, error) {
	run, err := s.document(id).Read()
	if id == "" || err != nil || run.ID != id {
		return nil, err
	}
	run.interrupted = run.Working
	if run.Stale == "" {
		run.Stale = s.lapsedQuarantine(run)
	}
	return &run, nil
}

// lapsedQuarantine says why a pass may rest on a quarantine that has ended. Any step may have run tests, also a command.
func (s runStore) lapsedQuarantine(run Run) string {
	// A file that cannot be read has excused no failure, or has been edited since.
	list, _ := quarantine.Read(s.project.Root, time.Now())
	entry, hasLapsed := list.ExpiredSince(run.Opened)
	if !hasLapsed || withVerdict(run.Steps, Passed) == nil {
		return ""
	}
	return fmt.Sprintf("The quarantine of %s expired on %s, after the run began.", entry.Test, entry.Expires)
}

// read reads a run without the lock, while another caller may be working on it.
func (s runStore) read(id string) (*Run, error) {
	for {
		run, err := s.held(id)
		if run == nil || !run.Working {
			return run, err
		}
		i, err := s.index().Read()
		if lockfile.IsHeld(s.lockPath()) && i.newest() == id {
			run.interrupted = false
			return run, err
		}
		// The step may have ended between the two looks.
		if again, err := s.held(id); again == nil || again.Updated.Equal(run.Updated) {
			return again, err
		}
	}
}

func (i index) newest() string {
	if len(i.Runs) == 0 {
		return ""
	}
	return i.Runs[len(i.Runs)-1]
}

// current returns the newest run. get is held or read.
func (s runStore) current(get func(string) (*Run, error)) (*Run, error) {
	i, err := s.index().Read()
	if err != nil {
		return nil, err
	}
	return get(i.newest())
}

// save makes a run in which a step has begun the receipt, so that an older one cannot answer for it.
func (s runStore) save(run *Run) error {
	run.Updated = time.Now().UTC()
	if err := s.document(run.ID).Write(*run); err != nil {
		return err
	}
	return s.index().Update(func(i *index) {
		if !slices.Contains(i.Runs, run.ID) {
			i.Runs = append(i.Runs, run.ID)
		}
		if run.Working || run.Resolutions > 0 {
			i.Receipt = run.ID
		}
		for len(i.Runs) > maxRuns {
			oldest := 0
			if i.Runs[0] == i.Receipt {
				oldest = 1
			}
			_ = os.Remove(s.document(i.Runs[oldest]).Path)
			removeLogs(s.project, i.Runs[oldest])
			i.Runs = slices.Delete(i.Runs, oldest, oldest+1)
		}
	})
}

func noRun(p Pipeline) error {
	return fault.New(fault.NoRun, "No run of %s is open. Call open_run.", p.Name)
}
