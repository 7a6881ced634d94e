package fault

// ID is the stable word by which a script knows an error. Every one is declared in this file, and a test
// holds the manual to the list. Once released, an id is never renamed.
type ID string

// Errors of any call.
const (
	Usage     ID = "usage"
	Cancelled ID = "cancelled"
	// Unsupported also gives the result the status of that name.
	Unsupported ID = "unsupported"
	// Internal is any error that has no id of its own.
	Internal ID = "internal"
	Daemon   ID = "daemon"
	// State means that Probe cannot write its own files, and Version that a newer Probe wrote one.
	State   ID = "state"
	Version ID = "version"
	Git     ID = "git"
	NoRun   ID = "no_run"
)

// Errors in the project and its set-up.
const (
	NoProject     ID = "no_project"
	NoPHP         ID = "no_php"
	NoVendor      ID = "no_vendor"
	NoProbeRunner ID = "no_probe_runner"
	// NoFramework means that PHPUnit or Pest is missing, and FrameworkConfig that its configuration is, or is broken.
	NoFramework     ID = "no_runner"
	FrameworkConfig ID = "runner_config"
	// Config means that probe.yaml or a variable is wrong.
	Config ID = "config"
	// Quarantine means that probe-quarantine.yaml is wrong.
	Quarantine ID = "quarantine"
	// Init means that `probe init` had to leave a file as it is.
	Init ID = "init"
)

// Errors of a run of tests or of a snippet.
const (
	NoTests ID = "no_tests"
	// NoResult is raised by package results, which stands alone.
	NoResult   ID = "no_result"
	Runner     ID = "runner"
	RunnerLost ID = "runner_lost"
	JUnit      ID = "junit"
	Database   ID = "database"
	// NoUser is raised by the PHP side.
	NoUser    ID = "no_user"
	Benchmark ID = "benchmark"
)

// Errors of a run on many machines.
const (
	NoToken     ID = "no_token"
	Refused     ID = "refused"
	Broker      ID = "broker"
	NoFitRunner ID = "no_fit_runner"
	// Unfit says why a runner or a shard cannot do the work, and Changed that the project moved on during the run.
	Unfit   ID = "unfit"
	Changed ID = "changed"
	// Transfer means that the project cannot be sent to remote runners.
	Transfer ID = "transfer"
)

// Errors of a CI matrix.
const (
	PlanMissing     ID = "plan_missing"
	PlanDamaged     ID = "plan_damaged"
	ShardMissing    ID = "shard_missing"
	ShardDamaged    ID = "shard_damaged"
	ShardForeign    ID = "shard_foreign"
	ShardUnfinished ID = "shard_unfinished"
	// Out means that the file of --out cannot be written.
	Out ID = "out"
)

// Errors of coverage.
const (
	NoCoverageDriver   ID = "no_coverage_driver"
	NoCoverageSource   ID = "no_coverage_source"
	CoverageIncomplete ID = "coverage_incomplete"
	CoverageReport     ID = "coverage_report"
)

// Errors of mutation testing.
const (
	// RedSuite means that tests fail without any mutant.
	RedSuite    ID = "red_suite"
	NoSurvey    ID = "no_survey"
	StaleSurvey ID = "stale_survey"
	Ledger      ID = "ledger"
)

// Errors of the checks.
const (
	MissingTool      ID = "missing_tool"
	ToolFailed       ID = "tool_failed"
	Timeout          ID = "timeout"
	UnreadableOutput ID = "unreadable_output"
	NothingChecked   ID = "nothing_checked"
	// Unreachable is for a page, Spec for an OpenAPI document, and Syntax for a formal specification.
	Unreachable ID = "unreachable"
	Spec        ID = "spec"
	Syntax      ID = "syntax"
	TSConfig    ID = "tsconfig"
)

// Errors of pipelines, and the reasons for which verify refuses a receipt.
const (
	NoPipeline         ID = "no_pipeline"
	Busy               ID = "busy"
	NotAwaiting        ID = "not_awaiting"
	StepError          ID = "step_error"
	Interrupted        ID = "interrupted"
	Stale              ID = "stale"
	UnknownTag         ID = "unknown_tag"
	UnknownPhase       ID = "unknown_phase"
	NoReceipt          ID = "no_receipt"
	Scope              ID = "scope"
	TreeChanged        ID = "tree_changed"
	HalfCommitted      ID = "half_committed"
	DeclarationUnknown ID = "declaration_unknown"
	DeclarationChanged ID = "declaration_changed"
	Incomplete         ID = "incomplete"
	StepMissing        ID = "step_missing"
	Unverified         ID = "unverified"
)
