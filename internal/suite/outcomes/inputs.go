package outcomes

import (
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// MaxReads bounds what is kept of a test file's further inputs.
const MaxReads = 40

// Inputs says what a run's tests ran on. The zero value means that it is not known.
type Inputs struct {
	// Project covers the code, the packages, the data files, the variables and the flags that decide which tests run and how.
	Project string `json:"project,omitempty"`
	// Reads has, by test file, its further inputs, if the run recorded them.
	Reads map[string]Reads `json:"reads,omitempty"`
}

// Reads has a short value for each input, by a hash of its name. They are PHP's own set-up, and the ignored and inert files.
type Reads map[string]string

// agrees compares the inputs that both have, since a test that fails does not read all that it would have.
func (r Reads) agrees(other Reads) bool {
	for key, value := range r {
		if is, has := other[key]; has && is != value {
			return false
		}
	}
	return true
}

// of is the identity of one file's run. A test may pass alone and fail after its neighbour, so a part of a file has its own.
func (in Inputs) of(file task.File) string {
	if in.Project == "" || file.Only == nil {
		return in.Project
	}
	return input.Short(tree.Sum(slices.Concat([]string{in.Project}, file.Only)...))
}
