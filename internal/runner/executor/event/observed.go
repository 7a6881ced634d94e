package event

import (
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// Observed is the recorder's last word.
type Observed struct {
	Header
	Inputs *Inputs `json:"trail"`
}

// Inputs is all that the recorder saw a process use, in this machine's paths.
type Inputs struct {
	Paths    map[string]PathUse `json:"paths"`
	Listings map[string]Listing `json:"listings"`
	// Changed and Created are the paths that the process wrote, and Included the scripts that it loaded.
	Changed  []string `json:"changed"`
	Created  []string `json:"created"`
	Included []string `json:"included"`
	// FormerScripts has the text of each that it then replaced or removed, or nil if it could not keep that.
	// RemovedScripts names those that it removed.
	FormerScripts  []*string `json:"former_scripts"`
	RemovedScripts []string  `json:"removed_scripts"`
	// Marked has the scripts that ran only with markers.
	Marked map[string]Marks `json:"marked"`
	// Lookups is nil unless the recorder saw every search for a method.
	Lookups *Lookups `json:"lookups"`
	// Variables are the environment variables that it read, and BootVariables those that a config or routes file did.
	Variables     []string `json:"variables"`
	BootVariables []string `json:"variables_behind"`
	// BootOnlyVariables are those of the latter that nothing else read.
	BootOnlyVariables []string `json:"variables_only_behind"`
	// Dotenv is that of task.Observed, with this machine's paths in Steps.
	Dotenv *task.Dotenv `json:"dotenv"`
	// PHP describes the interpreter.
	PHP map[string]string `json:"php"`
	// Blind says why the process may have read anything, if it may.
	Blind string `json:"blind"`
	// ClassMap means that it depends on Composer's whole class map.
	ClassMap bool `json:"class_map"`
	// Doubted means that the recorder may have changed what the process did.
	Doubted bool `json:"doubted"`

	// Booted, Digest, Difference, Way and Outputs are those of task.Observed.
	Booted     bool                 `json:"booted"`
	Digest     *task.Digest         `json:"digest"`
	Difference string               `json:"difference"`
	Way        string               `json:"way"`
	Outputs    map[input.Key]string `json:"outputs"`
	// ReadsAll is the place that read the whole configuration, if one did.
	ReadsAll string `json:"reads_all"`
	// Providers are the files of the project's own service providers.
	Providers []string `json:"providers"`

	// Tables is that of task.Observed.
	Tables *task.Tables `json:"tables"`
	// Translations has the language files that only the translator read.
	Translations map[string]Translations `json:"translations"`

	Commands []Command    `json:"commands"`
	Unseen   []UnseenCall `json:"unseen"`
	Skips    Skips        `json:"skips"`
}

// Marks is what the markers in one script have shown.
type Marks struct {
	// Hash is that of the content that was marked, and Starts has the offset of each marker in it.
	Hash   string `json:"hash"`
	Starts []int  `json:"starts"`
	// Entered has the places, in Starts, of those that ran.
	Entered []int `json:"entered"`
	// Examined means that the file was also read or measured, or one of its docblocks was.
	Examined bool `json:"examined"`
}

// Lookups is how a process searched for methods, apart from those whose names are written out in its code.
type Lookups struct {
	// Asked has the names that it looked for, in lower case, and Listed the scripts whose methods it listed.
	Asked  []string `json:"asked"`
	Listed []string `json:"listed"`
}

// Translations is what was used of one language file.
type Translations struct {
	// Hash is that of the text as it was read, with an x after it if the file is executable.
	Hash string `json:"hash"`
	// Keys is nil if all of the file counts.
	Keys []string `json:"keys"`
}

// Listing is a folder whose entries were read.
type Listing struct {
	Hash    string   `json:"hash"`
	Entries []string `json:"entries"`
	// BootOnly means that it only went into the boot's config, routes and listeners.
	BootOnly bool `json:"behind"`
}

// Command is a process that was started.
type Command struct {
	Line   string `json:"line"`
	Folder string `json:"folder"`
	// Steered means that it had another PATH than the caller, or other variables for git.
	Steered bool   `json:"steered"`
	Caller  Caller `json:"caller"`
}

// UnseenCall is a use of an extension that opens files itself, or a search that could not be tapped.
type UnseenCall struct {
	// Reach is what it may have read: "names", "assets", "variables", "root_package", or else any file.
	// For "attribute", Name is the attribute, a space and a path.
	Reach  string `json:"reach"`
	Name   string `json:"name"`
	Caller Caller `json:"caller"`
}

// Skips counts the skipped tests whose cause the recorder saw.
type Skips struct {
	Seen int `json:"seen"`
	// Conditional is a skip that may rest on more than the recorded inputs.
	Conditional *Caller `json:"conditional"`
}

// Caller is where a call came from.
type Caller struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Step is the config or routes file that the call served, if it served only that.
	Step string `json:"step"`
}
