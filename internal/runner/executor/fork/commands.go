package fork

import (
	"path/filepath"
	"strconv"

	"probe/internal/base/atomicfile"
	"probe/internal/record/command"
	"probe/internal/runner/executor/event"
)

// judgeCommand tells confined code whether a command line changes nothing, and so may run.
// PHP takes a reply that never comes for a refusal.
func (h *Host) judgeCommand(question event.CommandQuestion) {
	reply := strconv.FormatBool(command.Parse(question.Line).ChangesNothing())
	path := filepath.Join(h.Worker.Scratch(), filepath.Base(question.Reply))
	_ = atomicfile.Write(path, []byte(reply), atomicfile.Options{Draft: "draft-reply", Mode: 0o600})
}
