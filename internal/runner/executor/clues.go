package executor

import (
	"math"
	"strings"

	"probe/results"
)

// longestOutput bounds each of the two kinds of a test's output.
const longestOutput = 8000

// clueFields are the parts of events that help with a failure, and decide no verdict.
type clueFields struct {
	// Printed is the size of the process's output so far.
	Printed int64  `json:"printed"`
	Pattern string `json:"pattern"`
	Text    string `json:"text"`
	Seed    *int64 `json:"seed"`
}

// clue is what is known of one test that started.
type clue struct {
	// from and to bound its share of the process's output.
	from, to        int64
	pattern, echoed string
}

// clues gathers them for a fork.
type clues struct {
	byTest map[int]*clue
	open   *clue
	// seed is nil unless the order is random.
	seed *int64
	// snapshots has the test files that created one.
	snapshots []string
}

func (c *clues) receive(e event, file string) {
	if c.open != nil && (e.Event == "start" || e.Event == "finish") {
		c.open.to, c.open = e.Printed, nil
	}
	switch {
	case e.Event == "plan":
		c.seed, c.byTest = e.Seed, map[int]*clue{}
	case e.Event == "snapshot":
		c.snapshots = append(c.snapshots, file)
	case e.Event == "start" && e.Test != nil:
		c.open = &clue{from: e.Printed, to: math.MaxInt64, pattern: e.Pattern}
		c.byTest[*e.Test] = c.open
	case e.Event == "echoed" && c.open != nil:
		c.open.echoed += e.Text
	}
}

// annotate gives each failure of a fork its output, and the command that repeats it.
func (j job) annotate(t *transcript, plain plainRun) {
	ran := map[string]bool{}
	for i := range t.tests {
		test, found := &t.tests[i], t.clues.byTest[i]
		first := !ran[test.File]
		if ran[test.File] = true; !test.Outcome.Red() {
			continue
		}
		pattern := ""
		if found != nil {
			test.Output = j.outputOf(*test, *found)
			// In a random order, the tests that came before are part of the cause.
			if t.clues.seed == nil || first {
				pattern = found.pattern
			}
		}
		test.Seed, test.Command = t.clues.seed, plain.command(test.File, pattern, t.clues.seed)
	}
	for i, problem := range t.problems {
		t.problems[i].Seed, t.problems[i].Command = t.clues.seed, plain.command(problem.File, "", t.clues.seed)
	}
}

// outputOf puts what the runner's buffer caught before what went past it. Their order is not known.
func (j job) outputOf(test results.Test, found clue) string {
	echoed := test.Output
	if echoed == "" {
		if echoed = found.echoed; len(echoed) > longestOutput {
			echoed = strings.ToValidUTF8(echoed[:longestOutput], "") + "… [cut]"
		}
	}
	direct := j.worker.Printed(found.from, found.to, longestOutput)
	if echoed != "" && direct != "" && !strings.HasSuffix(echoed, "\n") {
		echoed += "\n"
	}
	return echoed + direct
}
