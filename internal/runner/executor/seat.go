package executor

import (
	"cmp"
	"path/filepath"
	"runtime"
	"time"

	"probe/internal/runner/machineslots"
)

const seatPatience = 30 * time.Second

// takeSeat counts the slot among the machine's busy ones until the result is called.
func (j job) takeSeat() (release func()) {
	patience := seatPatience
	if j.caller.Seats == 0 {
		patience = 0
	}
	return machineslots.Take(j.ctx, filepath.Dir(j.project.RuntimeDir()), cmp.Or(j.caller.Seats, runtime.GOMAXPROCS(0)), patience)
}
