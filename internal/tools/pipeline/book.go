package pipeline

import (
	"context"
	"errors"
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
)

const (
	formatVersion = 1
	mostRuns      = 20
	lockEvery     = 20 * time.Millisecond
)

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// fileName is safe in a path. Names that differ only in what it cannot hold, or in case, still differ.
func fileName(name string) string {
	plain := unsafeInName.ReplaceAllString(name, "_")
	return plain[:min(len(plain), 40)] + "-" + string(tree.Sum(name))[:6]
}

// book is one pipeline's stored runs. Only the holder of its lock may write.
type book struct {
	project project.Project
	name    string
}

// index has the runs' ids, oldest first. Receipt is the newest in which a step has begun.
type index struct {
	Runs    []string `json:"runs"`
	Receipt string   `json:"receipt,omitempty"`
}

func (b book) path(name string) string {
	return filepath.Join(b.project.Home, "pipelines", "runs", fileName(b.name), name+".json")
}

func (b book) index() store.Document[index] {
	return store.Document[index]{Path: b.path("index"), Version: formatVersion}
}

func (b book) document(id string) store.Document[Run] {
	return store.Document[Run]{Path: b.path(unsafeInName.ReplaceAllString(id, "_")), Version: formatVersion}
}

func (b book) lockPath() string {
	return filepath.Join(b.project.RuntimeDir(), "pipeline-"+fileName(b.name)+".lock")
}

// lock waits for its turn for as long as wait returns nil.
func (b book) lock(ctx context.Context, wait func() error) (*lockfile.Lock, error) {
	_, err := b.project.EnsureRuntimeDir()
	if err = errors.Join(err, b.project.EnsureHome()); err != nil {
		return nil, err
	}
	for {
		lock, err := lockfile.Try(b.lockPath())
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

// held is nil if there is no such run. It is for the holder of the lock, who knows that nobody else is working.
func (b book) held(id string) (*Run, error) {
	run, err := b.document(id).Read()
	if id == "" || err != nil || run.ID != id {
		return nil, err
	}
	run.interrupted = run.Working
	return &run, nil
}

// read is held for anybody else.
func (b book) read(id string) (*Run, error) {
	for {
		run, err := b.held(id)
		if run == nil || !run.Working {
			return run, err
		}
		i, err := b.index().Read()
		if lockfile.IsHeld(b.lockPath()) && i.newest() == id {
			run.interrupted = false
			return run, err
		}
		// The step may have ended between the two looks.
		if again, err := b.held(id); again == nil || again.Updated.Equal(run.Updated) {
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

// current is the newest run, by held or read.
func (b book) current(get func(string) (*Run, error)) (*Run, error) {
	i, err := b.index().Read()
	if err != nil {
		return nil, err
	}
	return get(i.newest())
}

// save makes a run in which a step has begun the receipt, so that an older one cannot answer for it.
func (b book) save(run *Run) error {
	run.Updated = time.Now().UTC()
	if err := b.document(run.ID).Write(*run); err != nil {
		return err
	}
	return b.index().Update(func(i *index) {
		if !slices.Contains(i.Runs, run.ID) {
			i.Runs = append(i.Runs, run.ID)
		}
		if run.Working || run.Resolutions > 0 {
			i.Receipt = run.ID
		}
		for len(i.Runs) > mostRuns {
			oldest := 0
			if i.Runs[0] == i.Receipt {
				oldest = 1
			}
			_ = os.Remove(b.document(i.Runs[oldest]).Path)
			removeLogs(b.project, i.Runs[oldest])
			i.Runs = slices.Delete(i.Runs, oldest, oldest+1)
		}
	})
}

func noRun(p Pipeline) error {
	return fault.New(fault.NoRun, "No run of %s is open. Call open_run.", p.Name)
}
