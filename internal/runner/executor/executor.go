// Package executor does jobs on one slot, and does not know how they arrived. It only gives each job
// to the package below it that is for that kind:
//
//	discovery  test files, routes, syntax errors    boot      the reference boot
//	tests      batches of tests                     coverage  joining the pieces
//	recording  tests under the recorder             prune     dropping databases
//	mutant     controls and mutants                 warmup    filling the opcache
//	snippet    code in the booted app
//
// They start PHP through package fork, and hear from it in the types of package event. Package preload
// is the fork point that recording and mutant share, and observed makes observations for recording and boot.
// Package standby keeps a process ready for the next small job of tests.
package executor

import (
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/boot"
	"probe/internal/runner/executor/compile"
	"probe/internal/runner/executor/coverage"
	"probe/internal/runner/executor/discovery"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/mutant"
	"probe/internal/runner/executor/observed"
	"probe/internal/runner/executor/preload"
	"probe/internal/runner/executor/prune"
	"probe/internal/runner/executor/recording"
	"probe/internal/runner/executor/snippet"
	"probe/internal/runner/executor/standby"
	"probe/internal/runner/executor/tests"
	"probe/internal/runner/executor/warmup"
	"probe/internal/runner/worker"
)

// Slot runs one job at a time. Its folder and its token are its own.
type Slot struct {
	host   *fork.Host
	kinds  map[string]handler
	warmUp func(context.Context, fork.Launcher, task.Setup, task.Sink) error
}

// handler does a job of one kind.
type handler func(ctx context.Context, launcher fork.Launcher, payload []byte, sink task.Sink) error

// NewSlot prepares a slot in dir. No other slot has its token, and no other that is running on this machine has its number.
func NewSlot(p project.Project, dir, token string, number int) *Slot {
	reader, server := observed.NewReader(p), new(preload.Server)
	mutants, warmUps, keeper := mutant.NewExecutor(server), new(warmup.Executor), new(standby.Keeper)
	warmUp := warmUpAndPark(warmUps, keeper)
	return &Slot{host: fork.NewHost(p, dir, token, number), warmUp: warmUp, kinds: map[string]handler{
		task.KindDiscover: decoding(discovery.TestFiles),
		task.KindRoutes:   decoding(discovery.Routes),
		task.KindParse:    decoding(discovery.SyntaxErrors),
		task.KindCompile:  decoding(compile.Run),
		task.KindBoot:     decoding(boot.NewExecutor(reader).Run),
		task.KindTests:    publishing(warmUps, countedAsBusy(decoding(testsOr(tests.NewExecutor(keeper), recording.NewExecutor(reader, server, keeper))))),
		task.KindControl:  countedAsBusy(decoding(mutants.Control)),
		task.KindMutant:   countedAsBusy(decoding(mutants.Mutant)),
		task.KindCoverage: decoding(coverage.Join),
		task.KindPrune:    decoding(prune.Run),
		task.KindSnippet:  decoding(new(snippet.Executor).Run),
		task.KindWarm:     decoding(warmUp),
	}}
}

// Attach has the slot run tests on the caller's own input and output. A nil console means none.
func (s *Slot) Attach(console *worker.Console) { s.host.Console = console }

// Close ends the slot's PHP and removes its files.
func (s *Slot) Close() { s.host.Close() }

// Execute does one job. An error means that it could not be done; failing tests are results.
// When ctx ends, a test that is running may go on until hurry is closed, and a moment longer.
func (s *Slot) Execute(ctx context.Context, hurry <-chan struct{}, kind string, payload []byte, caller task.Caller, sink task.Sink) error {
	handle, known := s.kinds[kind]
	if !known {
		return fault.New(fault.Version, "This runner does not know jobs of kind %q. Install the same Probe on both sides.", kind)
	}
	launcher := fork.Launcher{Host: s.host, Caller: caller, Hurry: hurry, Progress: func(news task.Progress) { sink.Progress(news) }}
	return handle(ctx, launcher, payload, sink)
}

// WarmUp gets the slot ready for more jobs like the last, with no coordinator to ask for it or to hear of it.
func (s *Slot) WarmUp(ctx context.Context, last task.Setup, caller task.Caller) error {
	last.Record = nil
	return s.warmUp(ctx, fork.Launcher{Host: s.host, Caller: caller, Hurry: ctx.Done(), Progress: func(task.Progress) {}}, last, nil)
}

// decoding makes a handler out of a function that takes its kind's own type of job.
func decoding[Job any](run func(context.Context, fork.Launcher, Job, task.Sink) error) handler {
	return func(ctx context.Context, launcher fork.Launcher, payload []byte, sink task.Sink) error {
		var job Job
		if err := json.Unmarshal(payload, &job); err != nil {
			return fmt.Errorf("read a job: %w", err)
		}
		return run(ctx, launcher, job, sink)
	}
}

// testsOr runs a job of tests in batches, unless it is to be debugged or recorded.
func testsOr(batches *tests.Executor, recorder *recording.Executor) func(context.Context, fork.Launcher, task.Tests, task.Sink) error {
	return func(ctx context.Context, launcher fork.Launcher, job task.Tests, sink task.Sink) error {
		switch {
		case job.Debug:
			return tests.Debug(ctx, launcher, job, sink)
		case job.Record != nil:
			return recorder.Run(ctx, launcher, job, sink)
		}
		return batches.Run(ctx, launcher, job, sink)
	}
}

// warmUpAndPark fills the opcache, and then has a standby wait for the next call.
func warmUpAndPark(warmUps *warmup.Executor, keeper *standby.Keeper) func(context.Context, fork.Launcher, task.Setup, task.Sink) error {
	return func(ctx context.Context, launcher fork.Launcher, setup task.Setup, sink task.Sink) error {
		if err := warmUps.Run(ctx, launcher, setup, sink); err != nil {
			return err
		}
		return keeper.Park(ctx, launcher, setup)
	}
}

// publishing tells the other slots, after each job, which scripts this one has compiled.
func publishing(warmUps *warmup.Executor, next handler) handler {
	return func(ctx context.Context, launcher fork.Launcher, payload []byte, sink task.Sink) error {
		defer warmUps.Publish(launcher.Host)
		return next(ctx, launcher, payload, sink)
	}
}
