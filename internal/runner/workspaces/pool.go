// Package workspaces gives each run that a remote runner serves a folder with the coordinator's files.
//
// A workspace serves one run at a time. Before each, it is scanned and made equal to that run's tree and the
// runner's own files, so nothing of an earlier run is left. It is not changed again until the run and its last job
// have ended. A coordinator's next run gets the same folder, with the same PHP workers.
//
// Runners on one machine share the folder of all workspaces, and lock those that they use. Each workspace is also
// a source of files for the others.
package workspaces

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
	"probe/internal/protocol/transfer"
	"probe/internal/runner/executor"
)

const (
	// maxAtOnce bounds the runs that one runner serves at the same time.
	maxAtOnce = 32
	// Of the workspaces that serve no run, maxWarm keep their PHP, for up to warmFor.
	maxWarm = 4
	warmFor = 30 * time.Minute
)

// ErrEnded means that a run no longer has its workspace.
var ErrEnded = errors.New("the run has ended")

// ClaimSlot takes a slot in a project, and returns it with the function that ends it.
type ClaimSlot func(project.Project) (*executor.Slot, func(), error)

// Pool is one runner's workspaces. It is safe for concurrent use.
type Pool struct {
	store  store
	folder string
	own    *transfer.OwnFiles
	claim  ClaimSlot

	mu   sync.Mutex
	held []*workspace
}

// Open returns the pool of the runner whose folder is p. The workspaces are in dir, or in the user's cache if that is empty.
func Open(p project.Project, dir string, env environ.Env, claim ClaimSlot) (*Pool, error) {
	s, err := openStore(p, dir, env)
	return &Pool{store: s, folder: p.Root, own: transfer.NewOwnFiles(p, env), claim: claim}, err
}

// Dir is the folder that holds the workspaces.
func (p *Pool) Dir() string { return p.store.dir }

// Lease is one run's hold on a workspace. It ends with the run.
type Lease struct {
	// Root is the folder of the project.
	Root string
	// Lacks lists the paths that the coordinator withheld, and that the runner does not have either.
	Lacks []string

	pool      *Pool
	workspace *workspace
	run       context.Context
	filledAt  time.Time
}

// Prepare returns a workspace with a run's files. run must end when the run does. fetching is told what has to be fetched.
func (p *Pool) Prepare(run context.Context, summary transfer.Summary, fetch Fetch, fetching func(files int, bytes int64)) (*Lease, error) {
	w, known, err := p.take(run, summary.Owner)
	if err != nil {
		return nil, err
	}
	w.endWarmUp()
	sent, whole, err := w.fill(run, supply{
		summary: summary, fetch: fetch, fetching: fetching, known: known, own: p.own, folder: p.folder, others: p.store.projectsBesides(w.dir),
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	w.users--
	if err != nil {
		w.run = nil
		return nil, err
	}
	w.sent = sent
	lacks := slices.DeleteFunc(slices.Clone(summary.Withheld), func(name string) bool {
		_, found := whole.Find(name)
		return found
	})
	return &Lease{Root: w.project.Root, Lacks: lacks, pool: p, workspace: w, run: run, filledAt: time.Now()}, nil
}

// take returns a workspace for the run, and the trees that this runner has been sent.
func (p *Pool) take(run context.Context, owner string) (w *workspace, known []filetree.Entry, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.held, func(w *workspace) bool { return w.owner == owner && w.isFree() })
	switch {
	case at >= 0:
		w = p.held[at]
	case len(p.held) >= maxAtOnce+maxWarm:
		return nil, nil, fmt.Errorf("it serves %d runs already", maxAtOnce)
	default:
		w, err = p.store.claim(owner)
		if err != nil {
			return nil, nil, err
		}
		p.held = append(p.held, w)
	}
	w.run, w.users, w.usedAt = run, 1, time.Now()
	for _, other := range p.held {
		if other.sent.Folder != nil {
			known = append(known, other.sent)
		}
	}
	return w, known, nil
}

// Ended reports whether the run has.
func (l *Lease) Ended() bool { return l.run.Err() != nil }

// LetFilesSettle waits until no file can pass for one that was written while a job ran.
func (l *Lease) LetFilesSettle() { time.Sleep(time.Until(l.filledAt.Add(tree.Lag))) }

// Use gives a job a slot in the workspace, which stays as it is until the job returns.
func (l *Lease) Use(job func(*executor.Slot) error) error {
	slot, err := l.takeSlot()
	if err != nil {
		return err
	}
	defer func() {
		l.pool.mu.Lock()
		defer l.pool.mu.Unlock()
		w := l.workspace
		w.users--
		w.idle, w.usedAt = append(w.idle, slot), time.Now()
	}()
	return job(slot)
}

// takeSlot takes the one that was used last, since it is the warmest.
func (l *Lease) takeSlot() (*executor.Slot, error) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	w := l.workspace
	if l.Ended() {
		return nil, ErrEnded
	}
	if len(w.idle) == 0 {
		slot, release, err := l.pool.claim(w.project)
		if err != nil {
			return nil, err
		}
		w.idle, w.releases = append(w.idle, slot), append(w.releases, release)
	}
	slot := w.idle[len(w.idle)-1]
	w.idle = w.idle[:len(w.idle)-1]
	w.users++
	return slot, nil
}

// Sweep ends the PHP of workspaces that have not been used lately, and removes the old ones.
func (p *Pool) Sweep() {
	var cold []*workspace
	p.mu.Lock()
	slices.SortStableFunc(p.held, func(a, b *workspace) int { return b.usedAt.Compare(a.usedAt) })
	warm := 0
	p.held = slices.DeleteFunc(p.held, func(w *workspace) bool {
		if !w.isFree() {
			return false
		}
		warm++
		isCold := warm > maxWarm || time.Since(w.usedAt) > warmFor
		if isCold {
			cold = append(cold, w)
		}
		return isCold
	})
	p.mu.Unlock()
	for _, w := range cold {
		w.close()
	}
	p.store.removeOld()
}

// Close ends all PHP. No job may be running.
func (p *Pool) Close() {
	for _, w := range p.held {
		w.close()
	}
	p.held = nil
}
