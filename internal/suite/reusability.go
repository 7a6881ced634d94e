package suite

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"probe/internal/project"
	"probe/internal/project/store"
	"probe/results"
)

const reuseVersion = 1

// noticedPercent is the share of the suite's time above which a run names a cause.
const noticedPercent = 10

// Reuse is how well records served the suite, as the last run that used them left it.
type Reuse struct {
	// Files counts the test files, Reusable those with a green record that held, and Red those that failed or were flaky.
	Files    int `json:"files"`
	Reusable int `json:"reusable"`
	Red      int `json:"red"`
	// Costs has the dearest first.
	Costs []Cost `json:"costs,omitempty"`
}

// Cost is a cause, with the test files that it holds for and their share of the suite's time.
type Cost struct {
	Cause
	Files   int `json:"files"`
	Percent int `json:"percent"`
	// Example is the first of the files.
	Example string `json:"example"`
}

// String is a sentence without its full stop.
func (c Cost) String() string {
	if c.Files == 1 {
		return fmt.Sprintf("%s (%d%% of the suite's time) runs %s, because %s", c.Example, c.Percent, c.Effect, c.What)
	}
	return fmt.Sprintf("%d test files (%d%% of the suite's time) run %s, because %s", c.Files, c.Percent, c.Effect, c.What)
}

func reuseDocument(p project.Project) store.Document[Reuse] {
	return store.Document[Reuse]{Path: p.ViewFile("reuse.json"), Version: reuseVersion}
}

// LastReuse has no files if no run has used records yet.
func LastReuse(p project.Project) (Reuse, error) { return reuseDocument(p).Read() }

// reportReuse stores how well the records serve, and names the dearest cause if tests ran and it is dear.
func (e *execution) reportReuse(summary results.Summary) error {
	if !e.usesRecords() {
		return nil
	}
	reuse := e.measureReuse(setOf(summary.Files))
	// A pass that cannot be reused has a notice of its own.
	at := slices.IndexFunc(reuse.Costs, func(cost Cost) bool { return cost.Cause != wastedCause(cost.What) })
	if len(summary.Files) > 0 && at >= 0 && reuse.Costs[at].Percent > noticedPercent {
		e.notice(reuse.Costs[at].String() + "; see `probe-coord doctor`.")
	}
	document := reuseDocument(e.call.Project)
	if last, err := document.Read(); err != nil || reflect.DeepEqual(last, reuse) {
		return err
	}
	return document.Write(reuse)
}

func (e *execution) measureReuse(ran map[string]bool) (reuse Reuse) {
	files := map[Cause][]string{}
	for _, file := range e.catalog.Files {
		if file.Tests == 0 && !file.Broken {
			continue
		}
		reuse.Files++
		causes := e.causesOf(file.Path)
		switch wasted := e.book.Wasted[file.Path]; {
		case e.green[file.Path] && !ran[file.Path]:
			reuse.Reusable++
		case wasted != "":
			causes = append(causes, wastedCause(wasted))
		case e.book.Revoked(file.Path):
			reuse.Red++
		case ran[file.Path] && e.recording.draft.Files[file.Path] != nil:
			reuse.Reusable++
		}
		for _, cause := range causes {
			files[cause] = append(files[cause], file.Path)
		}
	}
	estimates, total := e.estimates(), e.estimateOf(e.catalog.paths())
	for cause, tests := range files {
		var spent time.Duration
		for _, test := range tests {
			spent += estimates[test]
		}
		reuse.Costs = append(reuse.Costs, Cost{Cause: cause, Files: len(tests), Percent: percent(spent, total), Example: slices.Min(tests)})
	}
	slices.SortFunc(reuse.Costs, func(a, b Cost) int {
		return cmp.Or(b.Percent-a.Percent, b.Files-a.Files, cmp.Compare(a.What, b.What), cmp.Compare(a.Effect, b.Effect))
	})
	return reuse
}

// percent rounds up, so that a share above a tenth is above ten.
func percent(part, whole time.Duration) int {
	if whole <= 0 {
		return 0
	}
	return int((100*part + whole - 1) / whole)
}
