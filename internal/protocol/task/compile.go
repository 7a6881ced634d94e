package task

// Compile asks PHP to compile and link the classes in some files, without running them.
type Compile struct {
	Setup
	Files []string `json:"files"`
}

// Compiled answers a Compile.
type Compiled struct {
	// Clean has the files that gave no error, warning or deprecation, each with the hash of the content that was compiled.
	Clean map[string]string `json:"clean"`
}
