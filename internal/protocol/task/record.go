package task

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/results"
)

// Record asks for a job's inputs to be recorded. Each unit then has a fork of its own.
type Record struct {
	Laravel bool `json:"laravel"`
	ForkServer
	// Scripts are the config and routes files among a Boot's hidden ones, and Deferred is the Boot's.
	Scripts  []string        `json:"scripts,omitempty"`
	Deferred json.RawMessage `json:"deferred,omitempty"`
}

// ForkServer lets a job's forks start from one fork server, which has loaded the test framework and the packages' classes.
type ForkServer struct {
	// Run, if set, is unique to the run whose forks those are. PreloadKey identifies the packages and the
	// project's start-up files, which decide where a class comes from.
	Run        string `json:"run,omitempty"`
	PreloadKey string `json:"basis,omitempty"`
}

// Recorded is a unit's report, with the inputs that its fork was seen to use.
type Recorded struct {
	results.Report
	// CreatedSnapshot means that a test wrote a snapshot, and so compared nothing.
	CreatedSnapshot bool `json:"created_snapshot,omitempty"`
	// Observed is nil if the fork was not recorded, or could not be.
	Observed *Observed `json:"trail,omitempty"`
	// Variables has a hash of each of a remote runner's.
	Variables map[string]string `json:"variables,omitempty"`
}

// Observed is the inputs that one fork was seen to use, under the keys of package input.
type Observed struct {
	// Facts has the files, folders and PHP, each with its value.
	Facts map[input.Key]string `json:"facts"`
	// Entries has the names that the fork saw in each folder of the project that it listed.
	Entries map[string][]string `json:"entries,omitempty"`
	// Shared is what the fork server had read, if it had one.
	Shared *Shared `json:"shared,omitempty"`
	// BootOnly has the keys of the inputs that only went into config, routes and listeners.
	BootOnly []input.Key `json:"behind,omitempty"`
	// ExtraKeys has keys whose values the coordinator knows: variables, and what stands in for unseen reads.
	ExtraKeys []input.Key `json:"also,omitempty"`
	// ExtraKeysByBootFile has more of them, under the key of the file behind a boot that calls for them.
	ExtraKeysByBootFile map[input.Key][]input.Key `json:"also_behind,omitempty"`
	// Booted means that Laravel began to boot.
	Booted bool `json:"booted,omitempty"`
	// Outputs has the config keys, routes and events that were used, and Digest identifies the boot that
	// gave them. Without a Digest, Difference says why no reference boot can stand for the fork's.
	Outputs    map[input.Key]string `json:"outputs,omitempty"`
	Digest     *Digest              `json:"digest,omitempty"`
	Difference string               `json:"difference,omitempty"`
	// Dotenv is nil unless the fork has a Digest, and all its boots loaded the same entries from .env.
	Dotenv *Dotenv `json:"dotenv,omitempty"`
	// Tables is nil unless the tables that the fork used may stand for the project's migrations.
	Tables *Tables `json:"tables,omitempty"`
	// Way is the project's own test case that booted the app, as "Class in file", if one did.
	Way string `json:"way,omitempty"`
	// Commands are the processes that the fork started.
	Commands []Command `json:"commands,omitempty"`
	// Moved has the project's files that changed while the fork ran. They void the record, unless other tests made them.
	Moved []string `json:"moved,omitempty"`
	// SkipsSeen counts the skips whose cause the recorder saw. ConditionalSkip is the file and line of one that may rest on more than these inputs.
	SkipsSeen       int    `json:"skips_seen,omitempty"`
	ConditionalSkip string `json:"conditional_skip,omitempty"`
	// ChangedDuringRun names an input that changed while the fork ran, so that it vouches for nothing.
	ChangedDuringRun string `json:"unsettled,omitempty"`
}

// AddExtraKeys adds keys to ExtraKeys, or to ExtraKeysByBootFile if they serve only the config or routes file step.
func (t *Observed) AddExtraKeys(step input.Key, keys ...input.Key) {
	if step == (input.Key{}) {
		t.ExtraKeys = append(t.ExtraKeys, keys...)
		return
	}
	if t.ExtraKeysByBootFile == nil {
		t.ExtraKeysByBootFile = map[input.Key][]input.Key{}
	}
	t.ExtraKeysByBootFile[step] = append(t.ExtraKeysByBootFile[step], keys...)
}

// Keys lists those of ExtraKeys and ExtraKeysByBootFile, each once and in order.
func (t *Observed) Keys() []input.Key {
	keys := slices.Concat(t.ExtraKeys, slices.Concat(slices.Collect(maps.Values(t.ExtraKeysByBootFile))...))
	slices.SortFunc(keys, input.Compare)
	return slices.Compact(keys)
}

// Written lists, sorted, the paths of the project that the fork changed.
func (t *Observed) Written() (names []string) {
	for key := range t.Facts {
		if key.Kind == input.Wrote && filepath.IsLocal(key.Name) {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Command is a process that a fork started.
type Command struct {
	// Line is in the shell's syntax, with input.RootMark, and Folder is where it ran.
	Line   string `json:"line"`
	Folder string `json:"folder"`
	// Steered means that it had another PATH than the caller, or other variables for git.
	Steered bool `json:"steered,omitempty"`
	// At is the file and line that started it. Step is the key of the config or routes file that it served, if it served only that.
	At   string    `json:"at"`
	Step input.Key `json:"step,omitzero"`
}

// Dotenv is what a fork's boots loaded from .env, or from the file that Laravel chose in its place.
type Dotenv struct {
	Files []string `json:"files"`
	// Keys has a hash for each key, which covers the keys that its value refers to.
	Keys map[string]string `json:"keys"`
	// BootOnly names the variables that were read only for the config and routes.
	BootOnly []string `json:"behind,omitempty"`
	// Steps has, in a reference boot, the variables that each config and routes file read. "" stands for other code.
	Steps map[string][]string `json:"steps,omitempty"`
}

// Tables is what a fork used of the database that it had migrated.
type Tables struct {
	// Migration has no Way, which only the coordinator can tell.
	Migration input.Migration `json:"migration"`
	// Digests has the tables as the migration left them. The key of the kind input.Migrations has no name.
	Digests map[input.Key]string `json:"digests"`
	// Changed has the config keys and variables that the test had changed between its boot and the migration.
	Changed []input.Key `json:"changed,omitempty"`
	// Used has those of the migrations' files and folders that the test also read or listed by itself.
	Used []string `json:"used,omitempty"`
}

// Migrated is what a reference migration made.
type Migrated struct {
	// Digests is as in Tables, for every table.
	Digests map[input.Key]string `json:"digests"`
	// Reads has the config keys and variables that the migration may have read.
	Reads []input.Key `json:"reads,omitempty"`
}

// Digest identifies what a boot produced. Two boots with equal digests answer every key alike.
type Digest struct {
	// Parts has a hash of the routes, the listeners and the providers.
	Parts map[string]string `json:"parts"`
	// Variables has a hash of each that the boot began with. It is empty if a later boot began with another value.
	Variables map[string]string `json:"variables"`
	// Settings has two hashes for each config file's name: of what the file gave, and of what the
	// providers made of that. Both are empty if the file gave a later boot something else.
	Settings map[string][2]string `json:"settings"`
}

// OtherVariables names the variables that were not the same in both boots, in order.
func (d *Digest) OtherVariables(other *Digest) (names []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(d.Variables)), slices.Collect(maps.Keys(other.Variables))) {
		if d.Variables[name] == "" || d.Variables[name] != other.Variables[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Varying names the config files that did not give the same in both boots.
func (d *Digest) Varying(other *Digest) (names []string) {
	for name, hashes := range d.Settings {
		if hashes[0] == "" || hashes[0] != other.Settings[name][0] {
			names = append(names, name)
		}
	}
	return names
}

// Shared is the part of an Observed that many forks have in common. A job sends the Facts of each ID once.
type Shared struct {
	ID        string          `json:"id"`
	Facts     json.RawMessage `json:"facts,omitempty"`
	ExtraKeys []input.Key     `json:"also,omitempty"`
}

// BootQuery asks what PHP is like, and what a boot of the app produces.
type BootQuery struct {
	Setup
	// Way is empty for Laravel's ordinary boot.
	Way  string      `json:"way,omitempty"`
	Keys []input.Key `json:"keys,omitempty"`
	// Migration, if set, asks for the tables that this makes after the boot, in place of the boot's own outputs.
	Migration *input.Migration `json:"migration,omitempty"`
}

// Boot answers a BootQuery.
type Boot struct {
	// Observed is nil if PHP died, or the project takes over PHP's file handling as it starts.
	Observed *Observed `json:"trail,omitempty"`
	// PHP has the facts that describe PHP, and MadeOf the files on the runner's machine that decide them.
	PHP    map[input.Key]string      `json:"php"`
	MadeOf map[string]tree.Signature `json:"made_of"`
	// Variables has a hash of each of a remote runner's.
	Variables map[string]string `json:"variables,omitempty"`
	// Own has the present values of the files that a remote runner's boot read or wrote, such as .env and Laravel's manifests.
	Own map[input.Key]string `json:"own,omitempty"`
	// Failure says why the app did not boot. The fields below are then empty.
	Failure string `json:"failure,omitempty"`
	// Migrated answers a query with a Migration. The fields below are then empty too.
	Migrated *Migrated `json:"migrated,omitempty"`
	// Answers has a value for each key that was asked for.
	Answers map[input.Key]string `json:"answers,omitempty"`
	// Hidden has the files that do nothing but feed the answers, and ConfigFolder is where Laravel looks for settings.
	Hidden       []string `json:"hidden,omitempty"`
	ConfigFolder string   `json:"config_folder,omitempty"`
	// Steps has, for each config and routes file, itself and the scripts that it includes.
	Steps map[string][]string `json:"steps,omitempty"`
	// Asked has the keys of the variables that those files read.
	Asked []input.Key `json:"asked,omitempty"`
	// Effects says what each of those that is not hidden does besides.
	Effects []string `json:"effects,omitempty"`
	// Scripts has the project's other files that run code as they load, and BootOutputHash identifies warnings and output.
	Scripts        []string `json:"scripts,omitempty"`
	BootOutputHash string   `json:"noise,omitempty"`
	// Deferred is what a test's boot may take on trust in place of loading listeners and controllers.
	Deferred json.RawMessage `json:"deferred,omitempty"`
}
