package worker

import (
	"bytes"

	"probe/internal/base/environ"
	"probe/internal/project/tree"
)

// The worker writes one envelope a line to PHP, and reads one event a line. The events here manage
// processes. Any other is the job's own, and goes to its Handle.

// envelope is one job, with what the process that forks it must know.
type envelope struct {
	Job  any         `json:"job"`
	Slot slotDetails `json:"slot"`
	// Forget has the cached scripts whose files have changed.
	Forget []string `json:"forget"`
	// Uncached keeps the job from the shared cache.
	Uncached bool `json:"uncached"`
	// Settled is the Unix time before which a file must have been written to be cached.
	Settled int64 `json:"settled"`
	// ForStandby has the standby run the job, if it is still there.
	ForStandby bool `json:"for_standby,omitempty"`
}

// slotDetails is where and as whom a job runs.
type slotDetails struct {
	Env      environ.Env `json:"env"`
	Hooks    string      `json:"hooks"`
	Scratch  string      `json:"scratch"`
	Prepared string      `json:"prepared"`
	Analyses string      `json:"analyses"`
	// Build identifies the PHP side, whose judgements are stored with prepared state.
	Build       tree.Hash `json:"build"`
	Umask       int       `json:"umask"`
	OpenFiles   int       `json:"open_files"`
	OtherLimits string    `json:"other_limits"`
}

// readyEvent is the first line of a new PHP.
type readyEvent struct {
	PHP Runtime `json:"php"`
}

// forkedEvent says that the job has a process.
type forkedEvent struct {
	PID int `json:"pid"`
}

// includedEvent is among a job's last words.
type includedEvent struct {
	// Scripts are those that it loaded and that were not in the cache before.
	Scripts []string `json:"scripts"`
	// Replaced are those that may have been swapped for others of the same mtime.
	Replaced []string `json:"replaced"`
	// Compiled are those that it loaded and that may be a compiled cache's.
	Compiled []string `json:"compiled"`
}

// parkedEvent says that the job's process is waiting at a fork point.
type parkedEvent struct {
	// Scripts are those that it added to the cache.
	Scripts       []string `json:"scripts"`
	MissedWarning Warning  `json:"unheard"`
}

// exitedEvent comes from the process that forked the job.
type exitedEvent struct {
	Code   int `json:"code"`
	Signal int `json:"signal"`
	// Scripts are those that the job added to the cache.
	Scripts       []string `json:"scripts"`
	MissedWarning Warning  `json:"unheard"`
	CacheFull     bool     `json:"full"`
	// GoneSuspects are deleted scripts that the job may have compiled and dropped again. Only the job knows if it included one.
	GoneSuspects []string `json:"gone"`
	// FromParked means that the parked process sent it, and not the warm parent.
	FromParked bool `json:"primed"`
}

// eventName needs no parsing, since the PHP side always writes the name first.
func eventName(line []byte) string {
	name, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"event":"`)), []byte(`"`))
	return string(name)
}
