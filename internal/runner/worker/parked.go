package worker

import (
	"encoding/json"
	"strings"
	"time"

	"probe/internal/project/tree"
)

// parked is a child of the warm parent that has stopped at a fork point, and forks jobs in its turn.
// To the parent it is one long job.
type parked struct {
	key   string
	pid   int
	began time.Time
	// inputs has the scripts that it has loaded already, whatever becomes of their files.
	inputs map[string]bool
}

// IsParked reports whether a process is waiting at the fork point with that key.
func (w *Worker) IsParked(key string) bool {
	return w.parent != nil && w.parent.parked != nil && w.parent.parked.key == key
}

// SetParkedInputs says which scripts the parked process has loaded. A change to one of them does not end it.
func (w *Worker) SetParkedInputs(scripts []string) {
	if w.parent == nil || w.parent.parked == nil {
		return
	}
	w.parent.parked.inputs = make(map[string]bool, len(scripts))
	for _, script := range scripts {
		w.parent.parked.inputs[script] = true
	}
}

// Unpark ends the parked process, if there is one.
func (w *Worker) Unpark() {
	if w.parent != nil {
		w.parent.unpark()
	}
}

// outdatesParked reports whether a fork of the parked process could be served an old script. Only the parent can forget one.
// Those under own are Probe's, and never change.
func (p *process) outdatesParked(own string) bool {
	for path, signature := range p.scripts {
		if !p.parked.inputs[path] && !strings.HasPrefix(path, own) && tree.Stat(path) != signature {
			return true
		}
	}
	return false
}

// unpark returns when the parent is ready for another job.
func (p *process) unpark() {
	if p.parked == nil {
		return
	}
	killGroup(p.parked.pid)
	for line := range p.events {
		var exited exitedEvent
		if eventName(line) == "exited" && json.Unmarshal(line, &exited) == nil {
			// Those that its forks compiled have been noted, each with its own time.
			p.scripts.note(exited.Scripts, p.parked.began)
			break
		}
	}
	p.parked = nil
}
