package schedule

import (
	"encoding/json"
	"fmt"
	"slices"

	quickjson "github.com/segmentio/encoding/json"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/journal"
	"probe/results"
)

// sender turns units into jobs, and sees each unit through to a report, also when a runner dies.
type sender struct {
	dispatcher dispatch.Dispatcher
	setup      task.Setup
	plan       *Plan
	journal    *journal.Writer
	// observe is shown each report with its observation, and progress each piece of news.
	observe  func(task.Recorded)
	progress func(task.Progress)
	// isSettled reports whether a unit has its final report.
	isSettled func(id string) bool

	// begun has the test that each unit started last, on its last attempt.
	begun map[string]*results.Test
}

// receiver takes a unit's report. An error ends the dispatch.
type receiver func(results.Report) error

// job runs the units on one runner. attempt counts the runners that they have been given to.
func (s *sender) job(units []task.Unit, attempt int, receive receiver) dispatch.Work {
	entry, afterExcusable, isLast := s.journal.Job(pathsOf(units)), false, attempt == dispatch.MaxAttempts
	return dispatch.Work{
		Kind: task.KindTests, Payload: task.Tests{Setup: s.setup, Units: units, Announce: isLast},
		Attempt: attempt, Solo: isLast, About: about(units),
		Started: entry.Started, Ended: entry.Ended, Progress: s.takeProgress,
		Result: func(payload json.RawMessage) error {
			var recorded task.Recorded
			if err := quickjson.Unmarshal(payload, &recorded); err != nil {
				return fmt.Errorf("read a runner's report: %w", err)
			}
			// A unit that has answered is not lost with the runner, though it may be due another try.
			units = slices.DeleteFunc(slices.Clone(units), func(unit task.Unit) bool { return unit.ID == recorded.Unit })
			entry.Answered(recorded.Report)
			s.observe(recorded)
			if afterExcusable && s.needsOwnExitCode(recorded.Report) {
				s.queue(s.plan.Units[recorded.Unit], receive)
				return nil
			}
			afterExcusable = afterExcusable || s.isExcusable(recorded.Report)
			return receive(recorded.Report)
		},
		Lost: func() ([]dispatch.Work, error) { return s.lost(units, attempt, receive) },
		Rest: func() []dispatch.Work {
			if len(units) == 0 {
				return nil
			}
			return []dispatch.Work{s.job(units, attempt, receive)}
		},
	}
}

// queue puts a job for the unit ahead of all that is waiting.
func (s *sender) queue(unit task.Unit, receive receiver) {
	s.dispatcher.Add(s.job([]task.Unit{unit}, 1, receive))
}

// runEach gives each unit a job of its own, and waits for them all.
func (s *sender) runEach(units []task.Unit, keep func(results.Report)) error {
	work := make([]dispatch.Work, len(units))
	for i, unit := range units {
		work[i] = s.job([]task.Unit{unit}, 1, func(report results.Report) error {
			keep(report)
			return nil
		})
	}
	return s.dispatcher.Dispatch(work)
}

// runAlone runs one unit, and waits for its report.
func (s *sender) runAlone(unit task.Unit) (alone results.Report, err error) {
	err = s.runEach([]task.Unit{unit}, func(report results.Report) { alone = report })
	return alone, err
}

// isExcusable reports whether a unit is red, and a retry or the quarantine may yet keep it from failing the run.
func (s *sender) isExcusable(report results.Report) bool {
	policy := s.plan.policy
	mayRetry := policy.Retry.Retries > 0 && !policy.Retry.FailOnFlaky
	return report.Red() && (mayRetry || slices.ContainsFunc(report.Tests, policy.Quarantine.Excuses))
}

// needsOwnExitCode reports whether a unit that was answered after an excusable one of its batch must run again.
// That failure accounted for the fork's exit code, and once it is excused, nothing would.
func (s *sender) needsOwnExitCode(report results.Report) bool {
	policy := s.plan.policy
	ranAlone := policy.ForkEach || report.Isolate || s.plan.Units[report.Unit].WasRed
	return !report.Red() && !ranAlone
}

func (s *sender) takeProgress(payload json.RawMessage) {
	var news task.Progress
	switch {
	case json.Unmarshal(payload, &news) != nil:
	case news.Begun != nil:
		s.begun[news.Unit] = news.Begun
	default:
		s.progress(news)
	}
}

// lost gives each unanswered unit of a dead runner's job a job of its own, so that a test which
// kills runners takes no other with it.
func (s *sender) lost(units []task.Unit, attempt int, receive receiver) ([]dispatch.Work, error) {
	cause := results.Fault{Type: "Crash", Message: fmt.Sprintf("its runner died, on each of %d tries.", attempt)}
	var again []dispatch.Work
	for _, unit := range units {
		switch killer := s.begun[unit.ID]; {
		case s.isSettled(unit.ID):
		case attempt < dispatch.MaxAttempts:
			again = append(again, s.job([]task.Unit{unit}, attempt+1, receive))
		case killer != nil:
			delete(s.begun, unit.ID)
			killer.Outcome, killer.Fault = results.TestErrored, &cause
			again = append(again, s.without(*killer, unit, receive))
		default:
			if err := receive(results.Report{Unit: unit.ID, Problems: []results.Problem{{File: unit.Files[0].Path, Fault: cause}}}); err != nil {
				return nil, err
			}
		}
	}
	return again, nil
}

// without runs the rest of a unit, and adds the test that kills runners to its report.
func (s *sender) without(killer results.Test, unit task.Unit, receive receiver) dispatch.Work {
	unit.Files = slices.Clone(unit.Files)
	for i, file := range unit.Files {
		if file.Path == killer.File {
			unit.Files[i].Never = append(slices.Clone(file.Never), killer.ID)
		}
	}
	return s.job([]task.Unit{unit}, dispatch.MaxAttempts, func(report results.Report) error {
		report.Tests = append(report.Tests, killer)
		if s.setup.Coverage {
			// The test's own coverage is lost.
			report.Coverage = append(report.Coverage, nil)
		}
		return receive(report)
	})
}
