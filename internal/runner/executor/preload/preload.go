// Package preload is the fork point of recording and mutation, which need a fork for each test file or
// mutant. Its fork server has started the test framework, up to the project's bootstrap, and loaded the
// packages' classes that earlier forks needed. It never loads the project's own classes.
package preload

import (
	"context"
	"maps"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/tests"
)

const (
	// minUses is how many forks must have needed a class for it to be preloaded.
	minUses = 2
	// maxMisses is how often forks may load such a class themselves. That takes about as long as starting a fork server which has them.
	maxMisses = 1000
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
	// misses counts the loads, by the running server's forks, of classes that are worth preloading.
	misses int
	// refusedRun is the run for which there can be no server.
	refusedRun string
}

// Accept looks at a new fork server, which has loaded the classes. It returns the server's inputs, or nil to refuse it.
type Accept func(server *fork.Transcript, classes []string) *fork.Inputs

// Launcher returns a launcher that forks from the run's fork server, or base if there can be none.
func (s *Server) Launcher(ctx context.Context, base fork.Launcher, setup task.Setup, with task.ForkServer, accept Accept) (fork.Launcher, error) {
	runtime, err := base.Worker.Start(ctx, base.Spec(setup))
	if err != nil || with.Run == "" || with.Run == s.refusedRun || setup.Mode != task.Fork || !runtime.CanFork {
		return base, err
	}
	if s.key != with.PreloadKey || s.uses == nil {
		*s = Server{uses: map[string]int{}, key: with.PreloadKey}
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
		AfterFork:  s.countUses,
	})
}

// start returns nil if anything went wrong. The job's own fork will then meet the same fault, and report it.
func (s *Server) start(ctx context.Context, launcher fork.Launcher, setup task.Setup, accept Accept) *fork.Inputs {
	// PHP must get a list, even an empty one.
	classes := []string{}
	for _, class := range slices.Sorted(maps.Keys(s.uses)) {
		if s.uses[class] >= minUses {
			classes = append(classes, class)
		}
	}
	t, err := launcher.Run(ctx, request{Request: tests.NewRequest(launcher, setup, nil), Classes: classes}, fork.Listener{})
	if err != nil || !t.Exit.Parked || len(t.Problems) > 0 || launcher.MissedWarningCanFail(t.Exit, setup) {
		return nil
	}
	return accept(t, classes)
}

func (s *Server) countUses(t *fork.Transcript) {
	declared, _ := fork.Last[event.Declared](t)
	for _, class := range declared.Classes {
		s.uses[class]++
		if s.uses[class] >= minUses {
			s.misses++
		}
	}
}
