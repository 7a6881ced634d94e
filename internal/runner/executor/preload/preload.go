// Package preload is the fork point of recording and mutation, which need a fork for each test file or
// mutant. Its fork server has started the test framework, up to the project's bootstrap, and loaded the
// packages' classes that earlier forks needed, apart from those that package ahead finds unsafe.
// It never loads the project's own classes.
package preload

import (
	"context"
	"maps"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/ahead"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/spelling"
	"probe/internal/runner/executor/tests"
)

const (
	// minUses is how many forks must have needed a class for it to be preloaded.
	minUses = 2
	// maxMisses is how often forks may load such a class themselves. That takes about as long as starting a fork server which has them.
	maxMisses = 1000
	// maxStarts allows for a server whose own start shows that one of its classes is unsafe.
	maxStarts = 2
)

// request has the PHP side load the classes and park.
type request struct {
	tests.Request
	Classes []string `json:"prime"`
}

// Server is what a slot knows of its fork server. The zero value is ready for use.
type Server struct {
	// uses counts the forks that loaded each class, under the preload key that decides where a class comes from.
	uses map[string]int
	key  string
	// classes and scripts are all of the packages' that the forks and the servers have loaded.
	classes map[string]event.PackageClass
	scripts map[string]bool
	guard   ahead.Guard
	// declared has the classes that the running server has loaded ahead, and unsafe those that the guard has kept from it.
	declared spelling.Classes
	unsafe   map[string]bool
	// misses counts the loads, by the running server's forks, of classes that are worth preloading.
	misses int
	// refusedRun is the run for which there can be no server.
	refusedRun string
}

// Accept looks at a new fork server, which has loaded the classes. It returns the server's inputs, or nil to refuse it.
type Accept func(server *fork.Transcript, classes spelling.Classes) *fork.Inputs

// Launcher returns a launcher that forks from the run's fork server, or base if there can be none.
func (s *Server) Launcher(ctx context.Context, base fork.Launcher, setup task.Setup, with task.ForkServer, accept Accept) (fork.Launcher, error) {
	runtime, err := base.Worker.Start(ctx, base.Spec(setup))
	if err != nil || with.Run == "" || with.Run == s.refusedRun || setup.Mode != task.Fork || !runtime.CanFork {
		return base, err
	}
	if s.key != with.PreloadKey || s.uses == nil {
		*s = Server{uses: map[string]int{}, key: with.PreloadKey, classes: map[string]event.PackageClass{}, scripts: map[string]bool{}}
	}
	return base.From(fork.Point{
		Key: with.Run,
		Start: func(launcher fork.Launcher) (*fork.Inputs, error) {
			inputs := s.start(ctx, launcher, setup, accept)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if inputs == nil {
				s.refusedRun = with.Run
			} else {
				s.misses = 0
			}
			return inputs, nil
		},
		StillValid: func() bool { return s.misses < maxMisses },
		AfterFork:  s.learn,
	})
}

// start returns nil if anything went wrong. The job's own fork will then meet the same fault, and report it.
func (s *Server) start(ctx context.Context, launcher fork.Launcher, setup task.Setup, accept Accept) *fork.Inputs {
	for range maxStarts {
		classes := s.choose(ctx, launcher, setup)
		t, err := launcher.Run(ctx, request{Request: tests.NewRequest(launcher, setup, nil), Classes: classes}, fork.Listener{})
		if err != nil || !t.Exit.Parked || len(t.Problems) > 0 || launcher.MissedWarningCanFail(t.Exit, setup) {
			return nil
		}
		s.learn(t)
		if !s.Doubts(t, launcher, setup) {
			return accept(t, s.declared)
		}
		launcher.Worker.Unpark()
	}
	return nil
}

// choose decides on the next server's classes.
func (s *Server) choose(ctx context.Context, launcher fork.Launcher, setup task.Setup) []string {
	wanted := maps.Clone(s.classes)
	maps.DeleteFunc(wanted, func(name string, _ event.PackageClass) bool { return s.uses[name] < minUses })
	sources := ahead.Sources{Packages: slices.Collect(maps.Keys(s.scripts)), Env: launcher.Caller.Env}
	// Without the recorder, no fork will tell which data it has read. The project stays as it is during such a run.
	if setup.Record == nil && len(wanted) > 0 {
		sources.Data = s.guard.AllData(launcher.Project, setup)
	}
	safe := s.guard.Safe(ctx, wanted, sources)
	s.declared, s.unsafe = spelling.Declared(maps.Keys(safe)), map[string]bool{}
	// PHP must get a list, even an empty one.
	classes := []string{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if _, isSafe := safe[name]; isSafe {
			classes = append(classes, name)
		} else {
			s.unsafe[name] = true
		}
	}
	return classes
}

// Doubts reports whether a package or data may have misspelt one of the server's classes in a process.
// If so, the next job gets a server without that class.
func (s *Server) Doubts(t *fork.Transcript, launcher fork.Launcher, setup task.Setup) bool {
	if s.declared.IsEmpty() {
		return false
	}
	loaded, told := fork.Last[event.Declared](t)
	sources := ahead.Sources{Packages: loaded.Scripts, Env: launcher.Caller.Env}
	if setup.Record != nil {
		sources.Data = s.guard.DataOf(t, launcher.Project, setup)
	}
	if s.guard.Doubts(s.declared, sources) {
		s.misses = maxMisses
		return true
	}
	return !told
}

// MayBeMisspeltBy reports whether one of the project's scripts or views may misspell one of the server's classes.
func (s *Server) MayBeMisspeltBy(paths []string) bool {
	return !s.declared.IsEmpty() && s.guard.ProjectMayMisspell(s.declared, paths)
}

// learn takes in what a process had to load.
func (s *Server) learn(t *fork.Transcript) {
	loaded, _ := fork.Last[event.Declared](t)
	for _, script := range loaded.Scripts {
		s.scripts[script] = true
	}
	for name, class := range loaded.Classes {
		s.classes[name] = class
		s.uses[name]++
		if s.uses[name] >= minUses && !s.unsafe[name] {
			s.misses++
		}
	}
}
