package worker

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"probe/internal/project/tree"
)

// primer is a child of the warm parent that has started the test runner, and forks jobs in its turn.
// To the parent it is one long job.
type primer struct {
	key   string
	pid   int
	began time.Time
	// loaded has the scripts that it holds already, whatever becomes of their files.
	loaded map[string]bool
}

// HasPrimer reports whether the primer with that key is waiting.
func (w *Worker) HasPrimer(key string) bool {
	return w.parent != nil && w.parent.primer != nil && w.parent.primer.key == key
}

// PrimerHolds says which scripts the primer has loaded.
func (w *Worker) PrimerHolds(scripts []string) {
	w.parent.primer.loaded = make(map[string]bool, len(scripts))
	for _, script := range scripts {
		w.parent.primer.loaded[script] = true
	}
}

// EndPrimer ends the primer, if there is one.
func (w *Worker) EndPrimer() {
	if w.parent != nil {
		w.parent.endPrimer()
	}
}

// outdatesPrimer reports whether a job could be served an old script. Only the parent can forget one.
func (p *process) outdatesPrimer() bool {
	for path, signature := range p.scripts {
		if !p.primer.loaded[path] && tree.Stat(path) != signature {
			return true
		}
	}
	return false
}

// endPrimer returns when the parent is ready for another job.
func (p *process) endPrimer() {
	if p.primer == nil {
		return
	}
	killGroup(p.primer.pid)
	for line := range p.events {
		var event struct{ Scripts []string }
		if bytes.HasPrefix(line, []byte(`{"event":"exited"`)) && json.Unmarshal(line, &event) == nil {
			p.scripts.note(slices.DeleteFunc(event.Scripts, func(script string) bool { _, known := p.scripts[script]; return known }), p.primer.began)
			break
		}
	}
	p.primer = nil
}
