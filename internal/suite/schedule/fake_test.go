package schedule

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
	"probe/internal/suite/history"
	"probe/results"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose another seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// testsPerFile is how many tests each file of a fake suite has. They are named 0, 1 and so on.
const testsPerFile = 4

// fakeRunners does jobs one at a time, with no PHP.
type fakeRunners struct {
	slots int
	// fails decides one run of a test. dies, if set, decides whether the runner is lost before it answers the unit.
	fails func(unit task.Unit, test string) bool
	dies  func(unit task.Unit) bool

	queue []dispatch.Work
	// ran has each unit that was answered, in order.
	ran []task.Unit
}

func (f *fakeRunners) Add(work dispatch.Work) { f.queue = slices.Insert(f.queue, 0, work) }
func (f *fakeRunners) Runners() int           { return f.slots }
func (f *fakeRunners) Queued() time.Duration  { return 0 }
func (f *fakeRunners) LogPath() string        { return "" }
func (f *fakeRunners) Drain()                 {}
func (f *fakeRunners) End()                   { f.queue = nil }

func (f *fakeRunners) Dispatch(work []dispatch.Work) error {
	f.queue = append(f.queue, work...)
	for len(f.queue) > 0 {
		job := f.queue[0]
		f.queue = f.queue[1:]
		if err := f.do(job); err != nil {
			return err
		}
	}
	return nil
}

func (f *fakeRunners) do(job dispatch.Work) error {
	for _, unit := range job.Payload.(task.Tests).Units {
		if f.dies != nil && f.dies(unit) {
			again, err := job.Lost()
			f.queue = append(again, f.queue...)
			return err
		}
		f.ran = append(f.ran, unit)
		payload, err := json.Marshal(task.Recorded{Report: f.report(unit)})
		if err == nil {
			err = job.Result(payload)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fakeRunners) report(unit task.Unit) results.Report {
	report := results.Report{Unit: unit.ID, Loaded: unit.Paths()}
	for _, file := range unit.Files {
		for i := range testsPerFile {
			test := results.Test{File: file.Path, ID: strconv.Itoa(i), Outcome: results.TestPassed}
			if (file.Only != nil && !slices.Contains(file.Only, test.ID)) || slices.Contains(file.Never, test.ID) {
				continue
			}
			if f.fails(unit, test.ID) {
				test.Outcome = results.TestFailed
			}
			report.Tests = append(report.Tests, test)
		}
	}
	return report
}

// quick is a file that is not worth splitting, and slow one that is.
func quick(writes ...string) history.Expected {
	return history.Expected{Estimate: 10 * time.Millisecond, Past: history.File{Writes: writes}}
}

func slow() history.Expected {
	// The last test has no timing, as if it were new.
	return history.Expected{Estimate: 9 * time.Second, SameCode: true, Past: history.File{Tests: map[string]float64{"0": 3000, "1": 3000, "2": 3000}}}
}

func planOf(forecast history.Forecast, policy Policy, change func(*task.TestFile)) *Plan {
	var files []task.TestFile
	for _, name := range slices.Sorted(maps.Keys(forecast)) {
		file := task.TestFile{Path: name, Tests: testsPerFile, Declares: []string{name}}
		if change != nil {
			change(&file)
		}
		files = append(files, file)
	}
	cat := catalog.New(files, nil, "")
	return NewPlan(Units(cat, cat.Paths(), nil, func(string) []string { return nil }), cat, forecast, policy)
}
