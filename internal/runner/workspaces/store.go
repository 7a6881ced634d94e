package workspaces

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
	"probe/internal/project"
	"probe/internal/project/place"
	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
)

const (
	// A workspace that no runner holds is removed once it is not among the newest maxKept, or was last used keptFor ago.
	maxKept = 8
	keptFor = 7 * 24 * time.Hour

	// namePrefix and a number name a workspace. Numbers are reused, so that its slots' databases are too.
	namePrefix = "workspace-"
	lockSuffix = ".lock"
	// ownerLength is that of a transfer.Summary's Owner, with room to spare.
	ownerLength = 128
)

// store is the folder of all workspaces on this machine.
type store struct{ dir string }

// openStore takes the folder that is given, or else the first usual one that lies outside the runner's own.
func openStore(p project.Project, given string, env environ.Env) (store, error) {
	if given != "" {
		dir, err := makeStore(p, given)
		if err != nil {
			return store{}, fault.New(fault.State, "The workspaces cannot be in %s: %v. Give --workspaces another folder.", given, err)
		}
		return store{dir}, nil
	}
	if cache := cmp.Or(env.Get("XDG_CACHE_HOME"), filepath.Join(env.Get("HOME"), ".cache")); filepath.IsAbs(cache) {
		if dir, err := makeStore(p, filepath.Join(cache, "probe", "workspaces")); err == nil {
			return store{dir}, nil
		}
	}
	if _, err := p.EnsureRuntimeDir(); err != nil {
		return store{}, err
	}
	return openStore(p, filepath.Join(place.UserDir(), "workspaces"), env)
}

func makeStore(p project.Project, dir string) (string, error) {
	dir = place.WithoutLinks(dir)
	if project.Under(dir, p.Root) {
		return "", errors.New("it lies in the runner's own folder, where a runner never writes")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, unix.Access(dir, unix.W_OK)
}

// stored is a workspace as its folder shows it.
type stored struct {
	dir, owner string
	usedAt     time.Time
}

// list has the newest first. It leaves out any folder that has no lock file, and so is not Probe's.
func (s store) list() (all []stored) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		dir := filepath.Join(s.dir, entry.Name())
		if _, err := os.Stat(dir + lockSuffix); err != nil || !entry.IsDir() || !strings.HasPrefix(entry.Name(), namePrefix) {
			continue
		}
		file := filepath.Join(dir, ownerFile)
		all = append(all, stored{dir: dir, owner: string(tree.Head(file, ownerLength)), usedAt: time.Unix(0, tree.Stat(file).Mtime)})
	}
	slices.SortFunc(all, func(a, b stored) int { return b.usedAt.Compare(a.usedAt) })
	return all
}

func (s store) projectsBesides(dir string) (roots []string) {
	for _, other := range s.list() {
		if other.dir != dir {
			roots = append(roots, projectIn(other.dir).Root)
		}
	}
	return roots
}

// claim locks a workspace that has served this owner, or else a new one.
func (s store) claim(owner string) (*workspace, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	for _, old := range s.list() {
		if old.owner != owner {
			continue
		}
		if w, err := lockWorkspace(old.dir, owner); !errors.Is(err, lockfile.ErrHeld) {
			return w, err
		}
	}
	for number := 1; ; number++ {
		dir := filepath.Join(s.dir, namePrefix+strconv.Itoa(number))
		if _, err := os.Lstat(dir); err == nil {
			continue
		}
		if w, err := lockWorkspace(dir, owner); !errors.Is(err, lockfile.ErrHeld) {
			return w, err
		}
	}
}

func lockWorkspace(dir, owner string) (*workspace, error) {
	lock, err := lockfile.Try(dir + lockSuffix)
	if err != nil {
		return nil, err
	}
	// It holds developers' code and this runner's secrets.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		lock.Release()
		return nil, err
	}
	p := projectIn(dir)
	return &workspace{dir: dir, owner: owner, lock: lock, project: p, scanner: filetree.NewScanner(p.Root)}, nil
}

// removeOld only saves space, so a failure is no error.
func (s store) removeOld() {
	for i, old := range s.list() {
		if i < maxKept && time.Since(old.usedAt) < keptFor {
			continue
		}
		lock, err := lockfile.Try(old.dir + lockSuffix)
		if err != nil {
			continue
		}
		_ = os.RemoveAll(projectIn(old.dir).RuntimeDir())
		_ = removeAll(old.dir)
		lock.Release()
	}
}
