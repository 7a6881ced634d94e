package workspaces

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
	"probe/internal/protocol/transfer"
	"probe/internal/runner/executor"
)

// What a workspace's folder holds.
const (
	projectFolder = "project"
	stateFolder   = "state"
	trashFolder   = "trash"
	// ownerFile names the checkout that it served last, and its mtime says when.
	ownerFile = "owner"
)

// workspace is a folder whose lock this process holds, with the PHP workers that are warm in it.
type workspace struct {
	dir, owner string
	lock       *lockfile.Lock
	project    project.Project
	scanner    *filetree.Scanner

	// The pool's lock guards the rest.

	// sent is the coordinator's tree that it was last given.
	sent filetree.Entry
	// run ends with the run that it serves, and is nil if that could not begin. users counts that run's jobs, and its update.
	run    context.Context
	users  int
	usedAt time.Time
	// idle has the slots that have no job, and releases ends each of its slots.
	idle     []*executor.Slot
	releases []func()
	// stopWarmUp, if set, cancels the work that follows the last run, and waits for it.
	stopWarmUp func()
}

func projectIn(dir string) project.Project {
	return project.Project{Root: filepath.Join(dir, projectFolder), Home: filepath.Join(dir, stateFolder)}
}

func (w *workspace) isFree() bool { return w.users == 0 && (w.run == nil || w.run.Err() != nil) }

// close ends its PHP, and leaves the folder to any runner on this machine.
func (w *workspace) close() {
	w.endWarmUp()
	var closing sync.WaitGroup
	for _, release := range w.releases {
		closing.Go(release)
	}
	closing.Wait()
	w.lock.Release()
}

// supply is where a workspace's files come from.
type supply struct {
	summary transfer.Summary
	fetch   Fetch
	// fetching is told how many files this machine lacks, before they are fetched.
	fetching func(files int, bytes int64)
	// known are trees whose listings need not be fetched.
	known []filetree.Entry
	// own are the runner's files, in its folder. others are the folders of the other workspaces.
	own    *transfer.OwnFiles
	folder string
	others []string
}

// fill gives the workspace the run's tree and the runner's own files, and nothing else. It returns the run's tree, and the two together.
func (w *workspace) fill(ctx context.Context, from supply) (sent, whole filetree.Entry, err error) {
	if err := w.tidy(); err != nil {
		return sent, whole, err
	}
	var have, own filetree.Entry
	var haveErr, ownErr error
	var scanning, scanningOwn sync.WaitGroup
	scanning.Go(func() { have, haveErr = w.scanner.Scan(nil) })
	scanningOwn.Go(func() { own, ownErr = from.own.Scan(ctx) })
	if len(from.known) == 0 {
		// After a restart, only the files tell what was sent before.
		scanning.Wait()
		from.known = []filetree.Entry{have}
	}
	sent, err = from.fetch.resolve(ctx, from.summary, from.known)
	scanning.Wait()
	scanningOwn.Wait()
	if err := cmp.Or(err, haveErr, ownErr); err != nil {
		return sent, whole, err
	}
	whole = filetree.Overlay(sent, own)
	return sent, whole, w.apply(ctx, from, have, sent, whole)
}

// tidy makes the folders, and removes what tests left beside the project.
func (w *workspace) tidy() error {
	entries, _ := os.ReadDir(w.dir)
	for _, entry := range entries {
		isKept := entry.Name() == ownerFile || (entry.IsDir() && slices.Contains([]string{projectFolder, stateFolder}, entry.Name()))
		if isKept {
			continue
		}
		if err := removeAll(filepath.Join(w.dir, entry.Name())); err != nil {
			return err
		}
	}
	return cmp.Or(
		os.MkdirAll(w.project.Root, filetree.RootPermissions), os.Chmod(w.project.Root, filetree.RootPermissions), w.project.EnsureHome(),
		os.Mkdir(filepath.Join(w.dir, trashFolder), 0o700), os.WriteFile(filepath.Join(w.dir, ownerFile), []byte(w.owner), 0o600),
	)
}

func (w *workspace) apply(ctx context.Context, from supply, have, sent, whole filetree.Entry) (err error) {
	u := &update{trash: filepath.Join(w.dir, trashFolder), discarded: map[tree.Hash]string{}}
	u.root, err = os.OpenRoot(w.project.Root)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, u.root.Close(), removeAll(u.trash)) }()
	if err := u.prepare(".", have.Folder, whole.Folder); err != nil {
		return err
	}

	var own, theirs []item
	for _, one := range u.missing {
		if _, isSent := sent.Find(one.path); isSent {
			theirs = append(theirs, one)
		} else {
			own = append(own, one)
		}
	}
	lacking, err := u.copyAtHand(ctx, theirs, append([]string{from.folder}, from.others...))
	if err != nil {
		return err
	}
	if len(lacking) > 0 {
		var bytes int64
		for _, one := range lacking {
			bytes += one.entry.Size
		}
		from.fetching(len(lacking), bytes)
	}
	if err := from.fetch.download(ctx, lacking, u.write); err != nil {
		return err
	}
	return each(ctx, own, func(one item) error { return u.copyOwn(one, from.folder) })
}
