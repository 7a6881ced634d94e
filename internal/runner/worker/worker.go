// Package worker owns one slot's PHP: a warm parent that forks for each job, or a process for each.
//
// A job never sees old code. The parent is replaced when PHP or its settings change, and a cached
// script is dropped when its file does. A job's whole process group is gone when Run returns.
// A Worker is not for concurrent use.
package worker

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project/tree"
)

// versionFiles are those by which version managers choose a PHP.
const versionFiles = ".php-version .tool-versions .valetrc mise.toml"

// Spec says which PHP a job needs.
type Spec struct {
	PHP string
	// Env is the job's whole environment.
	Env           environ.Env
	Fork, Opcache bool
	// Carry counts only with Opcache.
	Carry Carry
	// Console, if set, is the process's input and output. It goes with neither Fork nor a timeout.
	Console *Console
	// Coverage asks for a driver, which settings may switch on.
	Coverage bool
	settings []string
	// jit leaves the JIT to PHP's own settings.
	jit bool
}

func (s Spec) guardedEnv() environ.Env {
	if !s.Fork {
		return s.Env
	}
	return withForkGuards(s.Env, runtime.GOOS)
}

// Request is one job for PHP.
type Request struct {
	Spec Spec
	// Job is sent as JSON.
	Job   any
	Umask int
	// OpenFiles is the soft limit on open files, or 0 for the worker's own.
	OpenFiles int
	// OtherLimits is environ.Limits.Others, or empty to keep the worker's.
	OtherLimits string
	// Prepared is the folder of stored prepared state, and Analyses that of what was worked out from packages' scripts.
	Prepared, Analyses string
	// Vendor is the folder of the installed packages.
	Vendor string
	// Point is the key of a fork point. If a process is parked there, it forks the job. Any other parked process is ended.
	Point string
	// Standby, unless empty, has the standby with that key run the job, if there is one and its inputs hold.
	Standby string
	// Unchanging spares a fork point's job a look at every script, because the caller finds out if the project changes.
	Unchanging bool
	// Timeout bounds the time between two calls of Handle that return true. Zero means no limit.
	Timeout  time.Duration
	Stopping Stopping
	// Handle gets each line of JSON that the job sends, and reports whether a new step began.
	Handle func(event []byte) (step bool)
	// becomes is set if the job's process is to stay as the standby.
	becomes *standby
}

// Exit says how a job's process ended.
type Exit struct {
	Code     int
	Signal   int
	TimedOut bool
	// Output is the end of what the job printed.
	Output string
	// MissedWarning is the worst that the compiler raised which a plain run's error handlers would have
	// got, and this job's did not. The next job's will. It is empty if there was none.
	MissedWarning Warning
	// Parked means that the process has not ended, but waits at the fork point that the request named.
	// FromPoint means that a process which waits there forked it.
	Parked, FromPoint bool
	// OnStandby means that the job was sent to the standby.
	OnStandby bool
	// Forked means that the process was a fork of the warm parent.
	Forked bool
	// Compiled has the files that it loaded and that may be a compiled cache's.
	Compiled []string
}

// Warning is the level of a compiler's warning: Deprecation, UnknownWarning, or "warning" for any other.
type Warning string

// Deprecation is the mildest Warning.
const Deprecation Warning = "deprecation"

// UnknownWarning stands for a script that has gone, and so can no longer be looked at.
const UnknownWarning Warning = "unknown"

// ErrAgain means that a job's events must be thrown away and the job run again: the warm parent
// died under it, or it rewrote code as it loaded, which a shared cache gets wrong.
var ErrAgain = errors.New("the PHP worker had to be replaced")

// Restart is the error of a job that found itself wrongly set up, and has seen to it that the next
// try will not be. Its events must be thrown away.
type Restart struct{ Reason string }

func (r Restart) Error() string { return r.Reason }

// Worker is one slot's PHP.
type Worker struct {
	root, dir string
	build     tree.Hash
	parent    *process
	// loadOpcache has the PHP binaries that ship opcache without loading it.
	loadOpcache map[string]bool
	traits      sourceTraits
	// uncached keeps the next job from the shared cache.
	uncached bool
	// carriesNothing means that PHP is to start with an empty cache from now on.
	carriesNothing bool
}

// New returns a worker for the project in root. dir is its own, and is emptied.
func New(root, dir string) *Worker {
	_ = os.RemoveAll(dir)
	return &Worker{root: root, dir: dir, build: SourceHash(), loadOpcache: map[string]bool{}, traits: sourceTraits{rewriters: scripts{}}}
}

// Scratch is a folder that is empty when a job starts.
func (w *Worker) Scratch() string { return filepath.Join(w.dir, "scratch") }

// Temporary is the slot's own temporary folder. It lasts from job to job.
func (w *Worker) Temporary() string { return filepath.Join(w.dir, "tmp") }

// Start makes sure that a PHP that fits the spec is waiting for a job, and describes it.
func (w *Worker) Start(ctx context.Context, spec Spec) (Runtime, error) {
	spec.Opcache = spec.Opcache && spec.Fork && !w.traits.rewrites()
	if !spec.Opcache || w.carriesNothing {
		spec.Carry = Carry{}
	}
	spec.Env = spec.guardedEnv()
	key := w.key(spec)
	if w.parent != nil && w.parent.key == key && w.parent.healthy() {
		return w.parent.runtime, nil
	}
	w.Stop()
	for {
		parent, err := w.launch(ctx, spec)
		if err != nil {
			return Runtime{}, err
		}
		switch {
		case spec.Fork && !parent.runtime.CanFork:
			spec.Fork, spec.Opcache, spec.Carry = false, false, Carry{}
		case spec.Opcache && parent.runtime.OpcacheLoadable && !w.loadOpcache[spec.PHP]:
			w.loadOpcache[spec.PHP] = true
		case spec.Opcache && parent.runtime.PlainJIT && !w.loadOpcache[spec.PHP] && !spec.jit:
			// The JIT leaves a script from the file cache alone.
			spec.jit, spec.Carry = true, Carry{}
		case spec.Coverage:
			spec, err = w.withDriver(spec, parent.runtime.Drivers)
		case spec.Carry != (Carry{}) && parent.runtime.Opcache && !w.restoreCompiled(parent, spec):
			spec.Carry = Carry{}
		default:
			parent.key, w.parent = key, parent
			return parent.runtime, nil
		}
		parent.stop()
		if err != nil {
			return Runtime{}, err
		}
	}
}

// Run does one job. If ctx ends, the job is stopped and the parent stays warm.
func (w *Worker) Run(ctx context.Context, request Request) (Exit, error) {
	if ctx.Err() != nil {
		return Exit{}, ctx.Err()
	}
	if _, err := w.Start(ctx, request.Spec); err != nil {
		return Exit{}, err
	}
	if err := errors.Join(emptyDir(w.Scratch()), os.MkdirAll(w.Temporary(), 0o700)); err != nil {
		return Exit{}, stateError(err)
	}
	if !w.IsParked(request.Point) || (!request.Unchanging && w.parent.outdatesParked(sourceDir(w.dir))) {
		w.parent.unpark()
	}
	fromPoint := w.parent.parked != nil
	job := &running{parent: w.parent, request: request, scratch: w.Scratch(), uncached: w.uncached}
	w.uncached = false
	exit, err := job.run(ctx, slotDetails{
		Env: request.Spec.guardedEnv(), Umask: request.Umask, OpenFiles: request.OpenFiles, OtherLimits: request.OtherLimits,
		Build: w.build, Hooks: filepath.Join(w.dir, "hooks"), Scratch: w.Scratch(), Prepared: request.Prepared, Analyses: request.Analyses,
	})
	exit.FromPoint, exit.Forked, exit.Compiled = fromPoint, w.parent.forks, job.included.Compiled
	if request.becomes != nil && err == nil && exit.Code == 0 {
		request.becomes.pid, w.parent.standby = job.pid, request.becomes
	}
	if exit.Parked {
		w.parent.parked = &parked{key: request.Point, pid: job.pid, began: job.began}
	}
	if err == nil {
		err = w.reasonToRepeat(job)
	}
	// A job that was cut short has not said all that it loaded.
	if (err != nil && !errors.As(err, new(Restart))) || (exit.Signal != 0 && !job.saidIncluded) || job.cacheFull {
		w.parent.mayHoldRewritten = true
	}
	if errors.Is(err, ErrAgain) || bounded.IsRefusal(err) || job.cacheFull || !w.parent.forks {
		w.Stop()
	}
	if bounded.IsRefusal(err) {
		err = fault.New(fault.Runner, "%v, which is the limit. Split the test file that has the most tests or data sets.", err)
	}
	return exit, err
}

// reasonToRepeat is ErrAgain or a Restart if the events of a job that has ended cannot be trusted.
// It also sees to it that the next try can be.
func (w *Worker) reasonToRepeat(job *running) error {
	if w.parent.runtime.Opcache && w.traits.learn(w.parent.notRestored(job.included.Scripts), w.dir, job.request.Vendor) {
		return ErrAgain
	}
	// A test that passes by removing one of the project's own scripts could not do so a second time.
	goneCounts := func(path string) bool { return job.exit.Code != 0 || !strings.HasPrefix(path, w.root+"/") }
	replaced := slices.Concat(job.included.Replaced, w.parent.restoredAndChanged(job.included.Scripts))
	if w.parent.scripts.anyReplaced(replaced, job.began, goneCounts) {
		w.uncached = true
		return Restart{Reason: "a test replaces a script and keeps its mtime"}
	}
	if reason, err := os.ReadFile(filepath.Join(w.Scratch(), "restart")); err == nil {
		return Restart{Reason: string(reason)}
	}
	return nil
}

// MadeOf starts PHP, and returns the files whose change could make it another PHP.
func (w *Worker) MadeOf(ctx context.Context, spec Spec) (map[string]tree.Signature, error) {
	if _, err := w.Start(ctx, spec); err != nil {
		return nil, err
	}
	files := maps.Clone(w.parent.madeOf)
	for name := range strings.FieldsSeq(versionFiles) {
		files[filepath.Join(w.root, name)] = tree.Stat(filepath.Join(w.root, name))
	}
	return files, nil
}

// Scripts lists what the shared cache holds.
func (w *Worker) Scripts() []string {
	if w.parent == nil {
		return nil
	}
	return slices.Collect(maps.Keys(w.parent.scripts))
}

// HasCompiled reports whether the shared cache holds the script as it is now.
func (w *Worker) HasCompiled(script string) bool {
	return w.parent != nil && w.parent.scripts[script] == tree.Stat(script)
}

// HandlesErrors reports whether code of the project's own that has run sets an error handler.
func (w *Worker) HandlesErrors() bool { return w.traits.handlesErrors }

// Stop ends the parent and waits for it. It is safe to call twice.
func (w *Worker) Stop() {
	if w.parent != nil {
		w.saveCompiled(w.parent)
		w.parent.stop()
		w.parent = nil
	}
}

// BypassCacheOnce has the next job compile every script for itself.
func (w *Worker) BypassCacheOnce() { w.uncached = true }

// EmptyCache has the next job compile every script, also those that an earlier call has.
func (w *Worker) EmptyCache() {
	w.Stop()
	w.carriesNothing = true
}

// key has all that PHP reads when it starts, apart from the files that it reports itself.
// Version managers choose the binary by a file in the project or by a variable.
func (w *Worker) key(spec Spec) tree.Hash {
	env := spec.Env
	if spec.Fork {
		env = env.Keep(readAtStartup)
	}
	digest := tree.NewDigest()
	digest.Add(spec.PHP, word(spec.Fork), word(spec.Opcache), word(spec.Coverage), word(spec.Console != nil))
	digest.Add(spec.Carry.Store, spec.Carry.Vendor)
	digest.Add(slices.Sorted(slices.Values(env))...)
	for _, name := range strings.Fields(versionFiles) {
		digest.Add(string(tree.HashFile(filepath.Join(w.root, name))))
	}
	return digest.Sum()
}

func readAtStartup(name string) bool {
	return slices.ContainsFunc([]string{
		"PHP", "XDEBUG", "ZEND_", "USE_ZEND", "LD_", "DYLD_", "LC_", "LANG", "TZ", "TMPDIR", "ICU_", "OPENSSL_", "SSL_CERT",
		"OBJC_", "ASDF_", "MISE_", "HERD_",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func word(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func emptyDir(dir string) error {
	// Most jobs leave nothing there, and a look costs less than two changes to the disk.
	if info, err := os.Lstat(dir); err == nil && info.Mode() == fs.ModeDir|0o700 {
		if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
			return nil
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}

func stateError(err error) error {
	return fault.New(fault.State, "A runner cannot write its scratch files: %v. Free some space there.", err)
}
