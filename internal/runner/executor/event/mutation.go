package event

// Served says that PHP has loaded the job's source in place of the project's file.
type Served struct{ Header }

// Invalid says that the job's source does not compile.
type Invalid struct{ Header }

// Hit says that the running test has entered a block of an instrumented source.
type Hit struct {
	Header
	Block int `json:"block"`
}

// Substituted is the last word of a job that has a source.
type Substituted struct {
	Header
	// Bypassed means that the project's own file was loaded after all, by its path.
	Bypassed bool `json:"bypassed"`
	// Inputs are the scripts and views under the project's root that were loaded.
	Inputs []string `json:"inputs"`
	// Peak is the process's memory, in bytes.
	Peak int64 `json:"peak"`
}
