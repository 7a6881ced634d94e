package task

// Tests asks for a batch of units to be run.
type Tests struct {
	Setup
	Units []Unit `json:"units"`
	// Announce has each test wait until word of its start is out, in case it ends the runner.
	Announce bool `json:"announce,omitempty"`
	// Together starts all units in one fork, however the call's earlier units have ended.
	Together bool `json:"together,omitempty"`
}

// Unit is a file, files whose tests depend on each other, or part of a file.
type Unit struct {
	ID    string `json:"id"`
	Files []File `json:"files"`
	// PartOf is the unit of the whole file, if this is a part of it.
	PartOf string `json:"part_of,omitempty"`
	// Needs are other test files to load, for what they declare.
	Needs []File `json:"needs,omitempty"`
	// WasRed means that it failed when it last ran. It may pass after other files only because of what
	// they left in the process, so it is green only in a fork of its own.
	WasRed bool `json:"was_red,omitempty"`
}

// Paths lists the unit's files.
func (u Unit) Paths() []string {
	paths := make([]string, len(u.Files))
	for i, file := range u.Files {
		paths[i] = file.Path
	}
	return paths
}

// File addresses tests in one file, by exact lists and never by a pattern.
type File struct {
	Path     string `json:"path"`
	Listings []int  `json:"listings,omitempty"`
	// Only, unless nil, has the ids of the tests to run. Those that they depend on run too.
	Only []string `json:"only,omitzero"`
	// OrAll runs the whole file if a test in Only no longer exists.
	OrAll bool `json:"or_all,omitempty"`
	// Never has tests that must not run, even as dependencies. See also AllDataSets.
	Never []string `json:"never,omitempty"`
}

// AllDataSets, after a method's id in Never, stands for each of its data sets.
const AllDataSets = "::*"
