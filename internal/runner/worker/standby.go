package worker

import (
	"context"

	"probe/internal/project/tree"
)

// standby is a child of the warm parent that has been forked ahead of its job, and will run that job itself.
// Unlike a parked process, it waits on while the parent forks for other jobs.
type standby struct {
	key    string
	pid    int
	inputs map[string]tree.Signature
}

// StandBy runs a job whose process stays as the standby, in place of any other, and reports whether it has.
// inputs has the files that it reads, each with a signature from before.
func (w *Worker) StandBy(ctx context.Context, request Request, key string, inputs map[string]tree.Signature) (bool, error) {
	w.DropStandby()
	request.becomes = &standby{key: key, inputs: inputs}
	_, err := w.Run(ctx, request)
	return w.HasStandby(key), err
}

// HasStandby reports whether a standby with that key is waiting.
func (w *Worker) HasStandby(key string) bool {
	return w.parent != nil && w.parent.standby != nil && w.parent.standby.key == key
}

// DropStandby ends the standby, if there is one.
func (w *Worker) DropStandby() {
	if w.parent != nil {
		w.parent.dropStandby()
	}
}

// dropStandby cannot hit another process. The parent does not collect a standby while it is known here, so its pid stays its own.
func (p *process) dropStandby() {
	if p.standby != nil && p.healthy() {
		killGroup(p.standby.pid)
	}
	p.standby = nil
}

// takeStandby reports whether the job that is about to be sent may have the standby. It must come right after
// takeChanged, which has looked at the cached scripts. A standby whose inputs have changed is ended.
func (p *process) takeStandby(key string) bool {
	if p.standby == nil || p.standby.key != key {
		return false
	}
	for path, signature := range p.standby.inputs {
		if p.scripts[path] != signature && tree.Stat(path) != signature {
			p.dropStandby()
			return false
		}
	}
	p.standby = nil
	return true
}
