package relay

import (
	"strconv"
	"time"
)

// lossCommand is the hidden command with which probe has probe-coord report a Loss.
const lossCommand = "relay-lost"

// Cause says why a call got no answer.
type Cause string

// The causes.
const (
	Died      Cause = "died"
	Cancelled Cause = "cancelled"
)

// Loss is a call that may have run, and got no answer. probe-coord gives the error for it, and must not run it again.
type Loss struct {
	Cause Cause
	Began time.Time
}

func (l Loss) before(args []string) []string {
	return append([]string{lossCommand, string(l.Cause), strconv.FormatInt(l.Began.UnixMilli(), 10)}, args...)
}

// CutLoss takes a loss off the front of probe-coord's arguments, if there is one. The rest are those of the lost call.
func CutLoss(args []string) (*Loss, []string) {
	if len(args) < 3 || args[0] != lossCommand {
		return nil, args
	}
	began, err := strconv.ParseInt(args[2], 10, 64)
	if err != nil {
		return nil, args
	}
	return &Loss{Cause: Cause(args[1]), Began: time.UnixMilli(began)}, args[3:]
}
