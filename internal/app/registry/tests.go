package registry

import (
	"probe/internal/app/term/view"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/internal/tools/audit"
	"probe/internal/tools/autoprobe"
	"probe/internal/tools/explain"
	"probe/internal/tools/flaky"
	"probe/internal/tools/matrix"
	"probe/internal/tools/snippet"
)

func (h *Host) testTools() tool.Registry {
	return tool.Registry{
		tool.Declare(tool.Tool{
			Name: suite.Name, Place: tool.Coordinator, Effect: tool.Contained, Daily: true, Recorded: true, View: view.Suite(),
			Summary: "Run the tests that a change affects, or all of them",
			Guide: "Call it with no arguments after each change, and before calling work done: it reruns only the test files whose inputs changed " +
				"since they last passed (value.reused counts the rest), so passed is a verdict on the whole suite. " +
				"tests or filter narrows it to what you are working on, and is no such verdict. value.untested lists changed files and methods that no test reaches.",
		}, suite.Check, h.runTests),
		tool.Declare(tool.Tool{
			Name: snippet.Name, Place: tool.Coordinator, Effect: tool.Destructive, Daily: true, Recorded: true, View: view.Value(),
			Summary: "Run PHP in the booted app, and get the value that it returns",
			Guide: "Use it in place of tinker or a throwaway test, to try a class, a query, a route or a config value in milliseconds: " +
				"`return User::factory()->create()->only('id', 'name');`. Short class names, facades and dump() work, echo is discarded, and a large value is cut. " +
				"`Probe::request('POST', '/cart', ['id' => 1], as: $user, json: true)` sends a request, and has ->status, ->json and ->body. " +
				"Each call starts afresh on an empty, migrated database and is rolled back, so create what you need in the same snippet. " +
				"Mail, queues and the cache stay in the process. Off the host database, changes to disks are discarded and programs and HTTP are refused; other files are real.",
		}, snippet.Check, h.snippets.Run),
		tool.Declare(tool.Tool{
			Name: "auto_probe", Place: tool.Coordinator, Effect: tool.Contained, Recorded: true, View: view.Suite(),
			Summary: "Run the few test files that are likeliest to catch a fault in a change",
			Guide: "Use it for a first signal when a change reaches many slow tests. If no test reaches the change, it checks that the changed classes load. " +
				"It is a sample: only run_affected gives a verdict.",
		}, autoprobe.Check, autoprobe.Service{Suite: h.suite, Smoke: h.snippets.Smoke}.Run),
		tool.Declare(tool.Tool{
			Name: "explain", Place: tool.Coordinator, Effect: tool.Contained, Daily: true, View: view.Explain(),
			Summary: "Say why a test file is or is not selected, or which tests a source file reaches",
			Guide:   "Use it to find the tests for a file before you change it, or when a test runs or is reused against your expectation. It runs no test.",
		}, explain.Check, explain.Service{Suite: h.suite}.Run),
		tool.Declare(tool.Tool{
			Name: "audit", Place: tool.Coordinator, Effect: tool.Contained, Recorded: true, View: view.Suite(),
			Summary: "Run everything, and list the failing test files that selection would have left out",
			Guide:   "Use it only when you doubt run_affected's selection. It takes as long as the whole suite.",
		}, audit.Check, audit.Service{Suite: h.suite}.Run),
		tool.Declare(tool.Tool{
			Name: "flaky", Place: tool.Local, Configured: true, Effect: tool.ReadOnly, View: view.Flaky(),
			Summary: "List the tests that have both passed and failed on the same inputs, and the quarantine",
			Guide:   "Use it when a failure seems unrelated to your change. It reads earlier runs, and runs nothing. rate is a percentage of the test's recent tries.",
		}, nil, flaky.Run),
		tool.Declare(tool.Tool{
			Name: "plan", Place: tool.Coordinator, Effect: tool.Contained, View: view.Plan(),
			Summary: "Deal the tests that run_affected would run to the shards of a CI matrix",
			Guide:   "It is for CI scripts, and writes a plan file. To run tests, use run_affected.",
		}, matrix.CheckPlan, matrix.Planner{Suite: h.suite}.Plan),
		tool.Declare(tool.Tool{
			Name: "merge", Place: tool.Local, Effect: tool.Contained, Recorded: true, View: view.Sharded(),
			Summary: "Join the results of a plan's shards into one verdict, and update the cache",
			Guide:   "It is for CI scripts, once every shard of a plan has run.",
		}, nil, matrix.Merge),
		tool.Declare(tool.Tool{
			Name: "get_failures", Place: tool.Local, Effect: tool.ReadOnly, Daily: true, Detailed: true, View: view.FailureInFull(),
			Summary: "Show one failure of a run in full",
			Guide:   "Use it when a failure's message is not enough: it adds the type, file, line, trace and output. It reads the last run of any tool, and runs nothing. value.total counts the failures. remarks lists risky tests, warnings and skips instead.",
		}, nil, getFailures),
		tool.Declare(tool.Tool{
			Name: "rerun_failed", Place: tool.Coordinator, Effect: tool.Destructive, Daily: true, Recorded: true, View: view.Rerun(), Repeats: repeatedTool,
			Summary: "Run again exactly what failed",
			Guide:   "Use it after a fix: it repeats only the failed tests and data sets, or the failed snippet or check. `rerun: false` means that nothing had failed. Follow a pass with run_affected.",
		}, checkRerun, h.rerunFailed),
	}
}
