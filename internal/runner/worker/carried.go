package worker

import (
	"path/filepath"
	"slices"
	"time"

	"probe/internal/project/tree"
	"probe/internal/runner/worker/filecache"
)

// Carry says where the packages' compiled scripts are kept between calls. The zero value keeps none.
type Carry struct {
	Store string
	// Vendor is the folder of the installed packages.
	Vendor string
}

// fileCacheDir is private to the running PHP, and is empty when that starts.
func (w *Worker) fileCacheDir() string { return filepath.Join(w.dir, "opcache") }

// restoreCompiled gives a new PHP the scripts of earlier calls. From then on they are watched as those in the shared cache are.
// It reports false if this PHP's file cache cannot be used, and so must be off.
func (w *Worker) restoreCompiled(p *process, spec Spec) bool {
	vendor, err := filepath.EvalSymlinks(spec.Carry.Vendor)
	if err != nil {
		return false
	}
	compiler := tree.Sum(string(w.build), p.runtime.Compiler, string(tree.HashFile(p.runtime.Binary)), spec.Env.Get("XDEBUG_MODE"))
	p.files = filecache.Open(filecache.Options{
		Store: spec.Carry.Store, Private: w.fileCacheDir(), Root: w.root, Vendor: vendor, Compiler: compiler, Own: w.dir, Main: p.main,
	})
	if p.files == nil {
		return false
	}
	p.vendor, p.scripts = vendor, p.files.Restore(settledAt(time.Now()))
	return true
}

// saveCompiled keeps what a PHP that is about to end has compiled, unless some of it may not be its file's own text.
func (w *Worker) saveCompiled(p *process) {
	if p.files == nil || p.mayHoldRewritten {
		return
	}
	// The parent finishes its work on a parked process's scripts only once that has ended.
	p.unpark()
	// No job has reported what a parked process loaded.
	if p.hasParked && w.traits.learn(p.notRestored(w.Scripts()), w.dir, p.vendor) {
		return
	}
	if p.healthy() {
		p.files.Save(p.scripts)
	}
}

// notRestored leaves out the scripts of earlier calls. Those are packages' scripts, and none replaces the file:// wrapper.
func (p *process) notRestored(scripts []string) []string {
	if p.files == nil {
		return scripts
	}
	return slices.DeleteFunc(slices.Clone(scripts), p.files.IsRestored)
}

// restoredAndChanged picks the scripts of earlier calls whose files have changed since they were checked.
func (p *process) restoredAndChanged(scripts []string) []string {
	if p.files == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(scripts), func(script string) bool {
		return !p.files.IsRestored(script) || tree.Stat(script) == p.scripts[script]
	})
}

// takeChanged returns the cached scripts whose files have changed, for the parent to forget.
func (p *process) takeChanged() []string {
	changed := p.scripts.takeChanged()
	if p.files != nil {
		p.files.Forget(changed)
	}
	return changed
}
