// Package toolbox is the registry: every tool that Probe has, declared once.
package toolbox

import (
	"context"
	"slices"

	"go.uber.org/zap"

	"probe/internal/buildinfo"
	"probe/internal/coord"
	"probe/internal/doctor"
	"probe/internal/fingerprint"
	"probe/internal/latency"
	"probe/internal/project"
	"probe/internal/snippet"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/internal/ui"
	"probe/results"
)

// Host is a process that runs tools. The zero Host has no coordinator, and can run the tools that need none.
type Host struct {
	// daemon is nil unless this process is the project's daemon.
	daemon      Daemon
	coordinator *coord.Coordinator
	suite       *suite.Service
	snippets    *snippet.Service
	// prints is nil without a coordinator.
	prints *fingerprint.Taker
	page   ui.Server
}

// Daemon is what the upkeep tools need of the daemon that runs them.
type Daemon interface {
	Socket() string
	// Retire takes no more calls and ends the daemon once the running ones have, cancelling them if told to.
	Retire(cancel bool)
	// Stays reports whether only stop may end it.
	Stays() bool
	// Touch keeps it from idling out, as a call does.
	Touch()
}

// Start returns a host with a coordinator.
func Start(ctx context.Context, p project.Project, install buildinfo.Install, options coord.Options) (*Host, error) {
	coordinator, err := coord.Start(ctx, p, install, options)
	if err != nil {
		return nil, err
	}
	return &Host{coordinator: coordinator, suite: suite.NewService(p, coordinator), snippets: snippet.NewService(coordinator), prints: fingerprint.NewTaker(p)}, nil
}

// ServeAs makes a started host the project's daemon, and returns its log.
func (h *Host) ServeAs(daemon Daemon) *zap.Logger {
	h.daemon = daemon
	h.suite.KeepWarm()
	return h.coordinator.Log
}

// Address is where runners on other machines join, or empty if they cannot.
func (h *Host) Address() string { return h.coordinator.Address() }

// Stop returns once the coordinator and all that it started have ended. Calls must have ended before.
func (h *Host) Stop() {
	h.page.Close()
	h.suite.Close()
	h.snippets.Close()
	h.coordinator.Stop()
}

type none struct{}

// Tools returns the registry, bound to this host.
func (h *Host) Tools() tool.Registry {
	return slices.Concat(h.testTools(), h.mutationTools(), h.checkTools(), h.pipelineTools(), h.upkeepTools())
}

func (h *Host) testTools() tool.Registry {
	return tool.Registry{
		tool.Declare(tool.Tool{
			Name: suite.Name, Place: tool.Coordinator, Recorded: true,
			Summary: "Run the tests that a change affects, or all of them",
			Guide: "Call it with no arguments after each change, and before calling work done: it reruns only the test files whose inputs changed " +
				"since they last passed (value.reused counts the rest), so passed is a verdict on the whole suite. " +
				"tests or filter narrows it to what you are working on, and is no such verdict. value.untested lists changed files that no test reaches.",
		}, suite.Check, h.suite.Run),
		tool.Declare(tool.Tool{
			Name: snippet.Name, Place: tool.Coordinator, Recorded: true,
			Summary: "Run PHP in the booted app, and get the value that it returns",
			Guide: "Use it in place of tinker or a throwaway test, to try a class, a query, a route or a config value in milliseconds: " +
				"`use App\\Models\\User; return User::factory()->create()->only('id', 'name');`. Facades and helpers work, echo is discarded, and a large value is cut. " +
				"Each call starts afresh on an empty, migrated database and is rolled back, so create what you need in the same snippet. " +
				"Mail, queues and the cache stay in the process; files and HTTP requests are real.",
		}, snippet.Check, h.snippets.Run),
		tool.Declare(tool.Tool{
			Name: "auto_probe", Place: tool.Coordinator, Recorded: true,
			Summary: "Run the few test files that are likeliest to catch a fault in a change",
			Guide: "Use it for a first signal when a change reaches many slow tests. If no test reaches the change, it checks that the changed classes load. " +
				"It is a sample: only run_affected gives a verdict.",
		}, suite.CheckAuto, func(ctx context.Context, call *tool.Call, in suite.AutoInput) (results.Result, error) {
			return h.suite.Auto(ctx, call, in, h.snippets.Smoke)
		}),
		tool.Declare(tool.Tool{
			Name: "explain", Place: tool.Coordinator,
			Summary: "Say why a test file is or is not selected, or which tests a source file reaches",
			Guide:   "Use it to find the tests for a file before you change it, or when a test runs or is reused against your expectation. It runs no test.",
		}, suite.CheckExplain, h.suite.Explain),
		tool.Declare(tool.Tool{
			Name: "audit", Place: tool.Coordinator, Recorded: true,
			Summary: "Run everything, and list the failing test files that selection would have left out",
			Guide:   "Use it only when you doubt run_affected's selection. It takes as long as the whole suite.",
		}, suite.CheckAudit, h.suite.Audit),
		tool.Declare(tool.Tool{
			Name: "plan", Place: tool.Coordinator,
			Summary: "Deal the tests that run_affected would run to the shards of a CI matrix",
			Guide:   "It is for CI scripts, and writes a plan file. To run tests, use run_affected.",
		}, suite.CheckPlan, h.suite.Plan),
		tool.Declare(tool.Tool{
			Name: "merge", Place: tool.Local, Recorded: true,
			Summary: "Join the results of a plan's shards into one verdict, and update the cache",
			Guide:   "It is for CI scripts, once every shard of a plan has run.",
		}, nil, suite.Merge),
		tool.Declare(tool.Tool{
			Name: "get_failures", Place: tool.Local, Detailed: true,
			Summary: "Show one failure of a run in full",
			Guide:   "Use it when a failure's message is not enough: it adds the type, file, line, trace and output. It reads the last run of any tool, and runs nothing. value.total counts the failures.",
		}, nil, getFailures),
		tool.Declare(tool.Tool{
			Name: "rerun_failed", Place: tool.Coordinator, Recorded: true,
			Summary: "Run again exactly what failed",
			Guide:   "Use it after a fix: it repeats only the failed tests and data sets, or the failed snippet or check. `rerun: false` means that nothing had failed. Follow a pass with run_affected.",
		}, checkRerun, h.rerunFailed),
	}
}

func (h *Host) upkeepTools() tool.Registry {
	return tool.Registry{
		tool.Declare(tool.Tool{
			Name: "status", Place: tool.Upkeep,
			Summary: "Show the daemon and its runners, starting nothing",
			Guide:   "Use it when calls are slow or snippets miss tables: value.migrate_error says why the snippets' database is incomplete.",
		}, nil, h.status),
		tool.Declare(tool.Tool{
			Name: "ui", Place: tool.Coordinator, Resident: true,
			Summary: "Print the address of a local page that shows runs, pipelines and survivors",
			Guide:   "Give value.url to a person who wants to watch. It holds a token, and works on this machine until the daemon stops.",
		}, nil, h.ui),
		tool.Declare(tool.Tool{
			Name: "cold", Place: tool.Upkeep,
			Summary: "Drop everything that is warm, so that the next call starts cold",
			Guide:   "Edits are noticed without it. Use it only after a change outside the project's files, such as to a service that the app reads as it boots.",
		}, nil, h.cold),
		tool.Declare(tool.Tool{
			Name: "stop", Place: tool.Upkeep,
			Summary: "Stop the daemon, its runners and any run",
			Guide:   "It also cancels other callers' runs. The daemon stops by itself when idle, so this is seldom needed.",
		}, nil, h.stop),
		tool.Declare(tool.Tool{
			Name: "prune", Place: tool.Coordinator,
			Summary: "Drop the test databases that Probe made and no longer needs",
			Guide:   "It is for PostgreSQL and MySQL, and never drops a database that Probe did not make. Try dry_run first.",
		}, suite.CheckPrune, h.suite.Prune),
		tool.Declare(tool.Tool{
			Name: "doctor", Place: tool.Local,
			Summary: "Check PHP, the project and the settings",
			Guide:   "Use it when a tool answers with an error that you do not understand.",
		}, nil, func(ctx context.Context, call *tool.Call, _ none) (results.Result, error) {
			return doctor.Examine(ctx, call), nil
		}),
		tool.Declare(tool.Tool{
			Name: "benchmark", Place: tool.Local,
			Summary: "Time a trivial snippet in this project, cold and warm",
			Guide:   "It measures Probe, not your code, and restarts the daemon to do so.",
		}, latency.Check, latency.Measure),
		tool.Declare(tool.Tool{
			Name: "version", Place: tool.Anywhere,
			Summary: "Show Probe's version",
			Guide:   "Quote it when you report a fault in Probe.",
		}, nil, version),
	}
}
