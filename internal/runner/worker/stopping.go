package worker

import (
	"os"
	"path/filepath"
	"time"
)

// grace is how long a job that must end soon has to do so by itself.
const grace = 2 * time.Second

// Stopping says when a job is asked to stop before it is killed. One that is asked ends after its present
// test, as if that were the last, so that tearDown() and shutdown functions run. The zero value never asks.
type Stopping struct {
	OnCancel, OnTimeout bool
	// Hurry is closed when a cancelled job must end soon. Until then only its timeout bounds it.
	Hurry <-chan struct{}
}

// stop ends the job, at once unless it is to be asked. Stop.php looks for the file.
func (r *running) stop(ask bool) {
	if !ask || os.WriteFile(filepath.Join(r.scratch, "stop"), nil, 0o600) != nil {
		r.kill()
	}
}

// killAfterGrace starts the grace, unless it has begun.
func (r *running) killAfterGrace() {
	if r.graceOver == nil {
		r.graceOver = time.After(grace)
	}
}

// timeOut stops the job. Its account ends here, whatever it does within the grace.
func (r *running) timeOut() {
	r.exit.TimedOut, r.exit.Output = true, r.parent.output.tail()
	r.stop(r.request.Stopping.OnTimeout)
	r.killAfterGrace()
}
