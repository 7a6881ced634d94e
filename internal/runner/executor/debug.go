package executor

import (
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
)

// Attach has the slot run tests on the caller's own input and output.
func (s *Slot) Attach(console *worker.Console) { s.console = console }

// debug runs all units in one process, once: a breakpoint is met once, and input is read once.
func (j job) debug(request task.Tests) error {
	a, err := j.tryOnce(request.Setup, request.Units)
	if err != nil {
		return err
	}
	return j.send(a.reports...)
}

// attend gives the console to the process that runs the tests. No other may call the debugger.
func (j job) attend(spec worker.Spec, kind string) worker.Spec {
	if j.console != nil && kind == task.KindTests {
		spec.Console = j.console
	} else if j.console != nil {
		spec.Env = spec.Env.With("XDEBUG_MODE=off")
	}
	return spec
}
