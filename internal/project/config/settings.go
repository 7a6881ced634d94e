package config

import (
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

// MaxValueBytes is the most that a snippet's value can be allowed.
const MaxValueBytes = 16 << 20

const (
	// MaxRunners and maxSnippetWorkers bound the local runners, so that a slip of the finger cannot fill the machine.
	MaxRunners        = 256
	maxSnippetWorkers = 64
	// MaxMillis bounds a duration.
	MaxMillis = 1 << 40
)

// Config is the settings of one call. configs/probe.yaml describes each.
type Config struct {
	PHP         string
	Opcache     bool
	MaxFailures int
	// Framework is empty for Pest when it is installed, else PHPUnit.
	Framework string
	// Workers is 0 for one local runner for each usable CPU.
	Workers int
	// MachineSlots is 0 for the default cap on the busy slots of all checkouts.
	MachineSlots int
	Mode         string
	// Depth is math.MaxInt when there is no limit.
	Depth int
	// FullSuiteUnder is 0 when the cheap-suite guard is off.
	FullSuiteUnder time.Duration
	// MaxAge is 0 when a record lasts for ever.
	MaxAge time.Duration
	// Worktrees means that the git worktrees of a repository share records and durations.
	Worktrees bool
	// Timeout is 0 when a test file may take any time.
	Timeout time.Duration
	// Idle is 0 when the daemon never idles out.
	Idle         time.Duration
	Split, Warm  bool
	Prepared     Prepared
	Snippets     Snippets
	Intelligence Intelligence
	Mutate       Mutate
	Checks       Checks
	// Pipelines is left for package pipeline to read, so that a mistake there stops no other tool. It may be nil.
	Pipelines *yaml.Node
	// VerifyDeclaration has verify hold a receipt against the pipeline's digest.
	VerifyDeclaration bool
	// FleetName is empty for the name in composer.json.
	FleetName string
	FleetWait time.Duration
	// FleetSend has patterns for the ignored files that remote runners get all the same.
	FleetSend []string
	Store     Store
	// Inert and IncidentalVariables add patterns to the built-in lists.
	Inert, IncidentalVariables []string
	// Commands has, under the first words of a command that tests start, patterns for the files that it reads.
	Commands map[string][]string
}

// StoreVariable names a team's store. Each other variable about it starts with this name, and tests get none of them.
const StoreVariable = "PROBE_STORE"

// Store is the settings of a team's store.
type Store struct {
	// URL is empty if there is none. Name is empty for the name in composer.json.
	URL, Name    string
	Writers      []string
	TrustRunners bool
	Timeout      time.Duration
}

// Snippets is the settings of probe.
type Snippets struct {
	Database                         string
	Migrate, Isolate, Harmless, Fork bool
	Prepare                          string
	Preload                          []string
	Workers, MaxValueBytes           int
	// Timeout and RecycleAfter are 0 for no limit.
	Timeout      time.Duration
	RecycleAfter int
}

// The databases that snippets can run on.
const (
	MemoryDatabase = "sqlite_memory"
	TestDatabase   = "test"
	HostDatabase   = "host"
)

// Databases lists the values of Snippets.Database.
func Databases() []string { return []string{MemoryDatabase, TestDatabase, HostDatabase} }

// AdvisorKeyVariable holds a token for Intelligence.Endpoint. It is a secret, and so no setting.
const AdvisorKeyVariable = "PROBE_LLM_KEY"

// Intelligence is the settings of auto_probe.
type Intelligence struct {
	Limit    int
	LLM      bool
	Endpoint string
	Timeout  time.Duration
}

// Mutate is the settings of mutation testing.
type Mutate struct {
	// Limit is 0 for all mutants.
	Limit   int
	Timeout time.Duration
	Exclude []string
}

// The pieces of prepared state, by the names that jobs and results use.
const (
	PreparedDatabase = "database"
	PreparedConfig   = "config"
	PreparedRoutes   = "routes"
	PreparedEvents   = "events"
	PreparedBoot     = "boot"
)

// Prepared has a switch for each piece of prepared state.
type Prepared struct{ Database, Config, Routes, Events, Boot bool }

// On names the pieces that are switched on.
func (p Prepared) On() []string {
	var on []string
	for name, set := range map[string]bool{
		PreparedDatabase: p.Database, PreparedConfig: p.Config, PreparedRoutes: p.Routes, PreparedEvents: p.Events, PreparedBoot: p.Boot,
	} {
		if set {
			on = append(on, name)
		}
	}
	slices.Sort(on)
	return on
}

// Setting declares one key.
type Setting struct {
	Key string
	// Variable is empty for a section.
	Variable string
	Default  any
	setter   setter
}

// Settings lists every setting.
func Settings() []Setting { return new(Config).settings() }

func (c *Config) settings() []Setting {
	return append([]Setting{
		{"php", "PROBE_PHP", "php", text(&c.PHP)},
		{"opcache", "PROBE_OPCACHE", true, toggle(&c.Opcache)},
		{"max_failures", "PROBE_MAX_FAILURES", 20, number(&c.MaxFailures, 1, 1_000_000)},
		{"database", "PROBE_DATABASE", MemoryDatabase, choice(&c.Snippets.Database, Databases()...)},
		{"migrate", "PROBE_MIGRATE", true, toggle(&c.Snippets.Migrate)},
		{"prepare", "PROBE_PREPARE", "", text(&c.Snippets.Prepare)},
		{"isolate", "PROBE_ISOLATE", true, toggle(&c.Snippets.Isolate)},
		{"harmless", "PROBE_HARMLESS", true, toggle(&c.Snippets.Harmless)},
		{"fork", "PROBE_FORK", true, toggle(&c.Snippets.Fork)},
		{"workers", "PROBE_WORKERS", 1, number(&c.Snippets.Workers, 1, maxSnippetWorkers)},
		{"timeout_ms", "PROBE_TIMEOUT_MS", 5000, millis(&c.Snippets.Timeout)},
		{"recycle_after", "PROBE_RECYCLE_AFTER", 500, number(&c.Snippets.RecycleAfter, 0, 1<<30)},
		{"max_value_bytes", "PROBE_MAX_VALUE_BYTES", 1024, number(&c.Snippets.MaxValueBytes, 1, MaxValueBytes)},
		{"preload", "PROBE_PRELOAD", []any{}, patterns(&c.Snippets.Preload)},
		{"intelligence.limit", "PROBE_AUTO_LIMIT", 8, number(&c.Intelligence.Limit, 1, 1_000_000)},
		{"intelligence.llm", "PROBE_LLM", false, toggle(&c.Intelligence.LLM)},
		{"intelligence.endpoint", "PROBE_LLM_ENDPOINT", "", text(&c.Intelligence.Endpoint)},
		{"intelligence.timeout_ms", "PROBE_LLM_TIMEOUT_MS", 10000, millis(&c.Intelligence.Timeout)},
		{"mutate.limit", "PROBE_MUTATE_LIMIT", 8, number(&c.Mutate.Limit, 0, 1_000_000)},
		{"mutate.timeout_ms", "PROBE_MUTATE_TIMEOUT_MS", 3000, millis(&c.Mutate.Timeout)},
		{"mutate.exclude", "PROBE_MUTATE_EXCLUDE", []any{"bootstrap", "config", "database", "lang", "public", "resources", "routes"}, patterns(&c.Mutate.Exclude)},
		{"selective.runner", "PROBE_TEST_RUNNER", "", text(&c.Framework)},
		{"selective.workers", "PROBE_SELECTIVE_WORKERS", 0, number(&c.Workers, 0, MaxRunners)},
		{"selective.machine_slots", "PROBE_SELECTIVE_MACHINE_SLOTS", 0, number(&c.MachineSlots, 0, MaxRunners)},
		{"selective.mode", "PROBE_SELECTIVE_MODE", "fork", choice(&c.Mode, "fork", "process")},
		{"selective.depth", "PROBE_SELECTIVE_DEPTH", -1, limit(&c.Depth, 1000)},
		{"selective.full_suite_under_ms", "PROBE_FULL_SUITE_UNDER_MS", 15000, millis(&c.FullSuiteUnder)},
		{"selective.max_age", "PROBE_SELECTIVE_MAX_AGE", "24h", duration(&c.MaxAge)},
		{"selective.worktrees", "PROBE_SELECTIVE_WORKTREES", true, toggle(&c.Worktrees)},
		{"selective.timeout_ms", "PROBE_SELECTIVE_TIMEOUT_MS", 300000, millis(&c.Timeout)},
		{"selective.split", "PROBE_SELECTIVE_SPLIT", true, toggle(&c.Split)},
		{"selective.inert", "PROBE_SELECTIVE_INERT", []any{}, patterns(&c.Inert)},
		{"selective.incidental_variables", "PROBE_SELECTIVE_INCIDENTAL_VARIABLES", []any{}, patterns(&c.IncidentalVariables)},
		{"selective.commands", "", map[string]any{}, section(c.readCommands)},
		{"prepared.database", "PROBE_PREPARED_DATABASE", true, toggle(&c.Prepared.Database)},
		{"prepared.config", "PROBE_PREPARED_CONFIG", true, toggle(&c.Prepared.Config)},
		{"prepared.routes", "PROBE_PREPARED_ROUTES", true, toggle(&c.Prepared.Routes)},
		{"prepared.events", "PROBE_PREPARED_EVENTS", true, toggle(&c.Prepared.Events)},
		{"prepared.boot", "PROBE_PREPARED_BOOT", true, toggle(&c.Prepared.Boot)},
		{"pipelines", "", map[string]any{}, section(func(_ *Reader, node *yaml.Node) { c.Pipelines = node })},
		{"verify.config_fingerprint", "PROBE_VERIFY_CONFIG_FINGERPRINT", true, toggle(&c.VerifyDeclaration)},
		{"fleet.name", "PROBE_FLEET_NAME", "", text(&c.FleetName)},
		{"fleet.send", "PROBE_FLEET_SEND", []any{}, patterns(&c.FleetSend)},
		{"fleet.wait_ms", "PROBE_FLEET_WAIT_MS", 60000, millis(&c.FleetWait)},
		{"store.url", StoreVariable, "", text(&c.Store.URL)},
		{"store.writers", "PROBE_STORE_WRITERS", []any{}, patterns(&c.Store.Writers)},
		{"store.name", "PROBE_STORE_NAME", "", text(&c.Store.Name)},
		{"store.trust_runners", "PROBE_STORE_TRUST_RUNNERS", false, toggle(&c.Store.TrustRunners)},
		{"store.timeout_ms", "PROBE_STORE_TIMEOUT_MS", 2000, millis(&c.Store.Timeout)},
		{"daemon.warm", "PROBE_DAEMON_WARM", true, toggle(&c.Warm)},
		{"daemon.idle_ms", "PROBE_DAEMON_IDLE_MS", 1800000, millis(&c.Idle)},
	}, c.Checks.settings()...)
}
