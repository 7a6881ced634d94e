package task

import "probe/internal/base/environ"

// Caller is whose PHP and environment a job runs with. It is never part of a job: a local runner
// asks its coordinator for it over their private pipe, and a remote one uses its own.
type Caller struct {
	PHP   string      `json:"php"`
	Env   environ.Env `json:"env"`
	Umask int         `json:"umask"`
	// OpenFiles is the soft limit on open files, or 0 for the runner's own.
	OpenFiles int `json:"open_files,omitempty"`
	// OtherLimits is environ.Limits.Others, or empty if the runner has the caller's already.
	OtherLimits string `json:"other_limits,omitempty"`
	// MachineSlots is how many slots of the machine may be busy before a job of tests waits. With 0 it never waits.
	MachineSlots int `json:"seats,omitempty"`
	// Remote means that these are the runner's own, and unknown to the coordinator.
	Remote bool `json:"-"`
}

// Supervision is one line of JSON from a local runner to the coordinator that started it.
type Supervision struct {
	// Ready says that the runner is taking jobs.
	Ready bool `json:"ready,omitempty"`
	// CallerOf names a run. The coordinator answers with its Caller, or null once it has ended.
	CallerOf string `json:"caller_of,omitempty"`
}
