package mutant

import (
	"context"

	"probe/internal/protocol/confirm"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// Control runs a unit on an instrumented source, to learn whether it passes there and which of its tests enter which block.
func (e *Executor) Control(ctx context.Context, launcher fork.Launcher, job task.Control, sink task.Sink) error {
	substituter, units := newSubstituter(launcher, e.server, job.Setup), []task.Unit{job.Unit}
	s, err := substituter.run(ctx, job.Source, units)
	if err != nil {
		return err
	}
	if s.Exit.FromPoint {
		first := confirm.Run{Side: confirm.Suspect, Outcome: confirm.FailIf(s.redUnit() >= 0)}
		// Whatever the verdict, the last run is the one to report.
		_, err = confirm.Preloading().Settle([]confirm.Run{first}, func(confirm.Side) (confirm.Outcome, error) {
			job.Source.NoPreload = true
			s, err = substituter.run(ctx, job.Source, units)
			return confirm.FailIf(s.redUnit() >= 0), err
		})
		if err != nil {
			return err
		}
	}
	answer := controlled(s, *job.Source)
	answer.PutsBack = putBack(launcher.Project, job.Vendor, launcher.Worker.Scratch())
	return sink.Result(answer)
}

func controlled(s substitution, source task.Source) task.Controlled {
	end, _ := fork.Last[event.Substituted](s.Transcript)
	answer := task.Controlled{
		Failures: s.Reports[0].Failures(), Loaded: s.loaded(), ByPath: source.ByPath, NoPreload: source.NoPreload,
		Blocks: map[int][]int{}, Partial: s.servedElsewhere, Peak: end.Peak,
	}
	for hit, at := range fork.All[event.Hit](s.Transcript) {
		answer.Blocks[hit.Block] = append(answer.Blocks[hit.Block], at.Test)
	}
	for _, test := range s.Tests {
		answer.Tests = append(answer.Tests, task.TestName{ID: test.ID, Title: test.Title(), File: test.File, Class: test.Class})
	}
	for _, millis := range s.Reports[0].Millis {
		answer.Millis += millis
	}
	return answer
}
