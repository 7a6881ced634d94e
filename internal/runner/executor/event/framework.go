package event

import "encoding/json"

// Framework says that the project's autoloader has loaded, and which PHPUnit it has.
type Framework struct {
	Header
	Version string `json:"version"`
}

// Unsupported says why Probe cannot hook into the project's test framework.
type Unsupported struct {
	Header
	WithFault
}

// Bootstrap says that the project's bootstrap script has begun.
type Bootstrap struct{ Header }

// Bootstrapped says that the project's bootstrap script has ended.
type Bootstrapped struct{ Header }

// Load says that a test file is being loaded.
type Load struct {
	Header
	File string `json:"file"`
}

// Enter says that the tests of a file are about to run.
type Enter struct {
	Header
	File string `json:"file"`
}

// Leave ends a Load or an Enter.
type Leave struct{ Header }

// Problem is a fault outside any test, such as in a data provider.
type Problem struct {
	Header
	WithFault
}

// Issue is something that the configuration may count as a failure. The exit code says whether it did.
type Issue struct {
	Header
	WithFault
	// Test is its test's place in the Plan, if it has one.
	Test *int `json:"test"`
	// Weak means that the framework usually ignores it, as it does a suppressed warning.
	Weak bool `json:"weak"`
}

// Fatal is the fatal error that is ending the process.
type Fatal struct {
	Header
	WithFault
}

// Answer is the result of a job that runs no test. Each kind of job has its own shape.
type Answer struct {
	Header
	Value json.RawMessage `json:"answer"`
}

// Done says that the framework has run all that it is going to.
type Done struct{ Header }
