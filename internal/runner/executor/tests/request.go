package tests

import (
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
)

// Request asks the PHP side to run tests.
type Request struct {
	fork.Header
	// Files has the files to run, by path.
	Files map[string]requestedFile `json:"files"`
	// Needs are other test files to load, for what they declare.
	Needs []string `json:"needs,omitempty"`
	// Listings has, for each of Files and Needs, the places of the configuration's searches that find it.
	Listings map[string][]int `json:"listings"`
	// Announce has each test wait until word of its start is out.
	Announce bool `json:"announce,omitempty"`
	// WhileRed ends the fork after the first unit that passes, and not after the first that fails.
	WhileRed bool `json:"while_red,omitempty"`
	// Small marks a fork of a small call to a daemon, which does nothing for the sake of later forks.
	Small bool `json:"small,omitempty"`
	// Prompt marks a fork that a standby could run. It ends with an event.Census.
	Prompt bool `json:"prompt,omitempty"`
}

type requestedFile struct {
	task.File
	// Unit is the place of the file's unit among those of the fork.
	Unit int `json:"unit"`
}

// NewRequest asks for the units to be run. Without any, the framework starts and runs nothing.
func NewRequest(launcher fork.Launcher, setup task.Setup, units []task.Unit) Request {
	request := Request{Header: launcher.Header(task.KindTests, setup), Files: map[string]requestedFile{}, Listings: map[string][]int{}}
	for i, unit := range units {
		for _, file := range unit.Files {
			request.Files[file.Path] = requestedFile{File: file, Unit: i}
			request.Listings[file.Path] = append([]int{}, file.Listings...)
		}
		for _, need := range unit.Needs {
			request.Needs = append(request.Needs, need.Path)
			request.Listings[need.Path] = append([]int{}, need.Listings...)
		}
	}
	return request
}
