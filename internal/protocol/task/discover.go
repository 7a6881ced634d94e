package task

import (
	"probe/graph"
	"probe/results"
)

// Discover asks the project's test framework which test files it has, and what is in them.
type Discover struct {
	Setup
	// Known are files to list without loading them.
	Known []string `json:"known,omitempty"`
	// Needs are known files to load all the same, for what they declare.
	Needs []string `json:"needs,omitempty"`
}

// Discovered answers a Discover.
type Discovered struct {
	// Files are in the framework's order. A known file has only its path and listings.
	Files []TestFile `json:"files"`
	// Folders are those that the framework searched. They may hold wildcards.
	Folders []string `json:"folders"`
	// Boot are the project's files that load before any test file.
	Boot []string `json:"boot"`
	// Problem is set, alone, when the project's code fails before any test file loads.
	Problem *results.Problem `json:"problem,omitempty"`
}

// TestFile is what discovery learns of one file.
type TestFile struct {
	Path string `json:"path"`
	// Listings are the places in Folders of the searches that found the file.
	Listings []int `json:"listings"`
	// Tests is a guide only: a data provider may give another number when the file runs.
	Tests int `json:"tests"`
	// Sources are the project's files that decide which tests it has: its class, parents and traits.
	Sources []string `json:"sources,omitempty"`
	// Declares has its classes and its functions(), in lower case.
	Declares []string `json:"declares,omitempty"`
	// Depends has the other classes whose tests its own depend on, in lower case.
	Depends []string `json:"depends,omitempty"`
	// Whole means that its tests may rest on each other, so that it must not be split.
	Whole bool `json:"whole,omitempty"`
	// Shared means that it configures Pest for other files, so that every fork must load it.
	Shared bool `json:"shared,omitempty"`
	// Broken means that the file did not load. Running it will show why.
	Broken bool `json:"broken,omitempty"`
	// Clash is set when it declares a name that another test file does, which ends a plain run.
	Clash *results.Fault `json:"clash,omitempty"`
}

// Routes answers a job of KindRoutes.
type Routes struct {
	Routes []graph.Route `json:"routes"`
	// Failure says why the app did not boot.
	Failure string `json:"failure,omitempty"`
}

// Parse asks PHP to parse files without running them.
type Parse struct {
	Setup
	Files []string `json:"files"`
}

// Parsed answers a Parse, with a problem for each file that does not parse.
type Parsed struct {
	Problems []results.Problem `json:"problems,omitempty"`
}
