package tests

import (
	"strings"
	"testing"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/worker"
	"probe/results"
)

// firstFilePasses is a fork of two files, up to the start of the second one's test.
const firstFilePasses = `{"event":"load","file":"A.php"}
{"event":"load","file":"B.php"}
{"event":"leave"}
{"event":"plan","tests":[{"file":"A.php","id":"a"},{"file":"B.php","id":"b"}],"seed":null}
{"event":"start","test":0}
{"event":"finish","test":0}
{"event":"start","test":1}
`

const secondFilePasses = `{"event":"finish","test":1}
{"event":"done"}`

// replay gives the reports of A.php and B.php for a fork that says the lines and then ends.
func replay(lines string, exit worker.Exit) (a, b results.Report) {
	t := fork.NewTranscript(fork.Frames{Root: "/app", Vendor: "vendor"}, 0, fork.Listener{})
	for line := range strings.Lines(lines) {
		if e, ok := event.Decode([]byte(line)); ok {
			t.Receive(e)
		}
	}
	t.End(exit)
	if t.Crashed() {
		t.BlameDeath()
	} else {
		explainExitCode(t)
	}
	reports := reportsOf(t, []task.Unit{{Files: []task.File{{Path: "A.php"}}}, {Files: []task.File{{Path: "B.php"}}}}, false)
	return reports[0], reports[1]
}

func TestWhichUnitsAForkLeavesRed(t *testing.T) {
	const deprecation = `{"event":"issue","test":1,"detail":{"type":"Deprecation","message":"old"}}` + "\n"
	for name, example := range map[string]struct {
		rest       string
		exit       worker.Exit
		redA, redB bool
	}{
		"all pass":                          {rest: secondFilePasses},
		"exit(0) in a test":                 {redB: true},
		"a line cut short by a kill":        {rest: `{"event":"finish","test":1`, exit: worker.Exit{Signal: 9}, redB: true},
		"a test that is not in the plan":    {rest: `{"event":"finish","test":2}`, redB: true},
		"an exit code that nothing causes":  {rest: secondFilePasses, exit: worker.Exit{Code: 1}, redA: true, redB: true},
		"an issue that fails the run":       {rest: deprecation + secondFilePasses, exit: worker.Exit{Code: 1}, redB: true},
		"an issue that the project accepts": {rest: deprecation + secondFilePasses},
		"a crash after the last test":       {rest: secondFilePasses, exit: worker.Exit{Signal: 11}, redA: true, redB: true},
	} {
		a, b := replay(firstFilePasses+example.rest, example.exit)
		if a.Red() != example.redA || b.Red() != example.redB {
			t.Errorf("%s: got %+v and %+v", name, a, b)
		}
	}
}
