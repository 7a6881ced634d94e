package event

import "probe/internal/protocol/task"

// Prepared says how the prepared state fared, and how long boots and migrations took.
type Prepared struct {
	Header
	task.Cost
}

// Image is a database image that the job has left in the scratch folder.
type Image struct {
	Header
	Name string `json:"file"`
	// Inputs are the files that it was made from.
	Inputs []string `json:"inputs"`
}

// Declared names the packages' classes that a fork had to load, because its fork server had not.
type Declared struct {
	Header
	Classes map[string]PackageClass `json:"classes"`
	// Scripts are all the packages' scripts that it had to load. The fork server names its own before it parks.
	Scripts []string `json:"scripts"`
}
