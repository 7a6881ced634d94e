// Package executor does jobs on one slot. There is one executor for each kind of job, and none
// knows how the job arrived.
//
// The runner's exit code has the last word on a fork: no unit is green out of one that failed,
// unless another unit's failure accounts for that.
package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"probe/internal/fault"
	"probe/internal/input"
	"probe/internal/project"
	"probe/internal/task"
	"probe/internal/worker"
)

// Sink takes a job's output.
type Sink interface {
	Result(value any) error
	Progress(value any)
}

// Slot runs one job at a time. Its folder and its token are its own.
type Slot struct {
	project project.Project
	dir     string
	// token is its UNIQUE_TEST_TOKEN, and number its TEST_TOKEN.
	token  string
	number string
	worker *worker.Worker
	// viewsOf identifies what the slot's compiled views were made from.
	viewsOf string
	// shared is the length of the slot's list of scripts, as last written.
	shared int
	// unwarmed has the scripts that the last warm-up could not compile.
	unwarmed []string
	// harmless has the command lines that reference boots have asked for, and that change nothing.
	harmless []string
	disk     *input.Disk
	examined map[string]examined
	priming  priming
	booted   booted
	vouching vouching
	// console is nil unless the slot serves --debug.
	console *worker.Console
}

// NewSlot prepares a slot in dir. No other slot has its token, and no other that is running on this machine has its number.
func NewSlot(p project.Project, dir, token string, number int) *Slot {
	return &Slot{project: p, dir: dir, token: token, number: strconv.Itoa(number), worker: worker.New(p.Root, dir), disk: input.NewDisk(p), examined: map[string]examined{}}
}

// Close ends the slot's PHP and removes its files.
func (s *Slot) Close() {
	s.worker.Stop()
	_ = os.RemoveAll(s.dir)
}

// Execute does one job. An error means that it could not be done; failing tests are results.
func (s *Slot) Execute(ctx context.Context, kind string, payload []byte, caller task.Caller, sink Sink) error {
	j := job{Slot: s, ctx: ctx, caller: caller, sink: sink}
	switch kind {
	case task.KindDiscover:
		return decodeAnd(payload, j.discover)
	case task.KindRoutes:
		return decodeAnd(payload, j.routes)
	case task.KindParse:
		return decodeAnd(payload, j.parse)
	case task.KindBoot:
		return decodeAnd(payload, j.boot)
	case task.KindTests:
		defer s.shareScripts()
		defer j.takeSeat()()
		return decodeAnd(payload, j.notingSnapshots().tests)
	case task.KindControl:
		defer j.takeSeat()()
		return decodeAnd(payload, j.notingSnapshots().control)
	case task.KindMutant:
		defer j.takeSeat()()
		return decodeAnd(payload, j.notingSnapshots().mutant)
	case task.KindPrune:
		return decodeAnd(payload, j.prune)
	case task.KindCoverage:
		return decodeAnd(payload, j.coverage)
	case task.KindSnippet:
		return decodeAnd(payload, j.snippet)
	case task.KindWarm:
		return decodeAnd(payload, j.warm)
	}
	return fault.New("version", "This runner does not know jobs of kind %q. Install the same Probe on both sides.", kind)
}

// job is one call of Execute.
type job struct {
	*Slot
	ctx    context.Context
	caller task.Caller
	sink   Sink
	// primerKey, if set, has the slot's primer make the job's forks.
	primerKey string
	// announced is the unit whose tests the job announces, if it does.
	announced string
	// places is set in a job that records.
	places places
	// createdSnapshots has the units that created one, in a job of tests.
	createdSnapshots map[string]bool
}

func decodeAnd[T any](payload []byte, execute func(T) error) error {
	var request T
	if err := json.Unmarshal(payload, &request); err != nil {
		return fmt.Errorf("read a job: %w", err)
	}
	return execute(request)
}

func (j job) spec(setup task.Setup) worker.Spec {
	env := j.caller.Env.With(append(j.appVariables(), j.testVariables()...)...)
	return worker.Spec{PHP: j.caller.PHP, Fork: setup.Mode == task.Fork, Opcache: setup.Opcache, Coverage: setup.Coverage, Env: env}
}

func (s *Slot) appVariables() []string {
	scratch := s.worker.Scratch()
	return []string{
		"PWD=" + s.project.Root,
		// The app's own caches hold the development settings, and a job must neither use nor clear them.
		"APP_CONFIG_CACHE=" + filepath.Join(scratch, "config.php"),
		"APP_ROUTES_CACHE=" + filepath.Join(scratch, "routes.php"),
		"APP_EVENTS_CACHE=" + filepath.Join(scratch, "events.php"),
		"VIEW_COMPILED_PATH=" + s.views(),
		// laravel/pao would take over the runner's output when an agent is the caller.
		"PAO_DISABLE=1",
	}
}

func (s *Slot) testVariables() []string {
	return []string{"LARAVEL_PARALLEL_TESTING=1", "TEST_TOKEN=" + s.number, "UNIQUE_TEST_TOKEN=" + s.token, "TMPDIR=" + s.worker.Temporary()}
}
