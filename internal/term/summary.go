package term

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"probe/internal/coord"
	"probe/internal/doctor"
	"probe/internal/snippet"
	"probe/internal/suite"
	"probe/internal/task"
	"probe/results"
)

// value has what the tools' values may hold.
type value struct {
	suite.Value
	task.Pruned
	Checks       []doctor.Check       `json:"checks"`
	Total        int                  `json:"total"`
	Running      bool                 `json:"running"`
	Stopped      bool                 `json:"stopped"`
	PID          int                  `json:"pid"`
	Runners      []coord.RunnerStatus `json:"runners"`
	Broker       string               `json:"broker"`
	Queue        int                  `json:"queue"`
	Log          string               `json:"log"`
	URL          string               `json:"url"`
	Version      string               `json:"version"`
	MigrateError string               `json:"migrate_error"`
}

// Finish removes the progress and shows the result of a command.
func (s *Screen) Finish(command string, result results.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.halt()
	if command == "explain" && result.Status == results.Passed {
		return s.explanation(result)
	}
	if s.pipeline(command, result) {
		return s.err
	}
	if command == "plan" && result.Status == results.Passed {
		return s.plan(result)
	}
	var v value
	encoded, err := json.Marshal(result.Value)
	if err != nil {
		return fmt.Errorf("the value of %s cannot be shown", command)
	}

	switch foreign := json.Unmarshal(encoded, &v) != nil; {
	case s.mutation(command, result, encoded), s.check(command, result, encoded):
	case foreign, command == snippet.Name, command == "benchmark", command == "rerun_failed" && result.Rerun == nil && v.Selection == "":
		s.plainValue(result, encoded)
	case v.Checks != nil:
		s.diagnosis(v.Checks)
	case command == "get_failures" && result.Value != nil:
		s.detail(result, v.Total)
	case v.Selection != "":
		s.failures(result)
		s.suite(result, v.Value)
	case result.Status != results.Passed:
		s.failures(result)
	default:
		s.upkeep(command, v)
	}
	return s.err
}

// failures shows those that did not arrive as progress.
func (s *Screen) failures(result results.Result) {
	for _, failure := range result.Failures {
		if _, err := strconv.Atoi(failure.ID); err != nil {
			s.printf("%s %s\n", s.paint(bold+";"+red, "Error ("+failure.ID+"):"), failure.Message)
		} else if !s.shown[failure.Message] {
			s.failure(failure.Message)
		}
	}
}

func (s *Screen) suite(result results.Result, v suite.Value) {
	if v.Profile != nil {
		s.profile(v.Profile)
	}
	s.list("Not run", v.NotRun, v.NotRunTotal)
	s.list("Flaky", v.Flaky, 0)
	s.list("No test reaches", v.Untested, v.UntestedTotal)
	s.audit(v)
	if v.Notice != "" {
		s.printf("%s\n", s.paint(yellow, v.Notice))
	}
	if v.Mode == "" && result.Status == results.Passed {
		s.printf("%s%s would run (%s).\n", lines(v.Selected), count(len(v.Selected), "test file"), v.Selection)
		return
	}

	if v.Files == 0 && v.Reused > 0 && result.Status == results.Passed {
		s.printf("%s  Nothing to run: %s known to be green\n", s.paint(bold+";"+green, "PASSED"), count(v.Reused, "test file"))
		return
	}
	parts := []string{fmt.Sprintf("%d passed", v.Ran-v.Skipped-v.Failed)}
	if v.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", v.Failed))
	}
	if v.Skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped", v.Skipped))
	}
	if others := max(len(result.Failures), result.FailuresTotal) - v.Failed; others > 0 && result.Status == results.Failed {
		parts = append(parts, count(others, "other failure"))
	}
	files := count(v.Files, "file")
	if v.Reused > 0 {
		files += fmt.Sprintf(", %d more reused", v.Reused)
	}
	if len(v.Flaky) > 0 {
		files += fmt.Sprintf(", %d flaky", len(v.Flaky))
	}
	if v.Repeat > 0 {
		files += fmt.Sprintf(", with --repeat=%d", v.Repeat)
	}
	if v.Coverage != nil {
		files += fmt.Sprintf(", covering %v%% of lines", *v.Coverage)
	}
	s.printf("%s  %s in %s %s\n", s.status(result), strings.Join(parts, ", "), files,
		s.paint(faint, fmt.Sprintf("(%s, %s)", v.Selection, (time.Duration(result.DurationMS)*time.Millisecond).Round(10*time.Millisecond))))
	// A shard stores no run to go on from.
	if result.Run == "" {
		return
	}
	if result.Status == results.Failed {
		s.printf("%s\n", s.paint(faint, "Next: probe-coord rerun_failed, or probe-coord get_failures for the details"))
	} else if result.Status == results.Passed && len(v.Flaky) > 0 {
		s.printf("%s\n", s.paint(faint, "Next: probe-coord get_failures shows how a flaky test failed"))
	}
}

func (s *Screen) list(title string, items []string, total int) {
	if len(items) == 0 {
		return
	}
	s.printf("%s\n", s.paint(yellow, title+":"))
	for _, item := range items {
		s.printf("  %s\n", item)
	}
	if total > len(items) {
		s.printf("  and %d more\n", total-len(items))
	}
}

func (s *Screen) detail(result results.Result, total int) {
	if len(result.Failures) == 0 {
		s.printf("The last run has no failures.\n")
		return
	}
	failure := result.Failures[0]
	s.failure(failure.Message)
	if failure.Detail != "" {
		s.printf("%s\n\n", failure.Detail)
	}
	s.list("Trace", failure.Trace, 0)
	s.clues(failure, math.MaxInt)
	if failure.Forgiven {
		s.printf("%s\n", s.paint(yellow, "It is flaky, and passed on a retry."))
	}
	s.printf("%s\n", s.paint(faint, fmt.Sprintf("Failure %s of %d in run %s.", failure.ID, total, result.Run)))
}

func (s *Screen) diagnosis(checks []doctor.Check) {
	for _, check := range checks {
		mark := s.paint(green, "✓")
		if !check.OK {
			mark = s.paint(red, "✗")
		}
		s.printf("%s %-18s %s\n", mark, check.Name, check.Detail)
	}
}

func (s *Screen) upkeep(command string, v value) {
	switch {
	case command == "version":
		s.printf("probe %s\n", v.Version)
	case command == "rerun_failed":
		s.printf("Nothing failed, so there is nothing to run again.\n")
	case command == "prune":
		s.pruned(v.Pruned)
	case command == "ui":
		s.printf("%s\n", v.URL)
	case command == "cold":
		s.printf("The next call starts cold.\n")
	case v.Stopped:
		s.printf("The daemon has stopped.\n")
	case !v.Running:
		s.printf("No daemon is running.\n")
	default:
		s.printf("The daemon is running (pid %d, version %s). Its log is %s.\n", v.PID, v.Version, v.Log)
		s.runners(v)
		if v.MigrateError != "" {
			s.printf("%s\n", s.paint(yellow, "The snippets' migrations stopped: "+v.MigrateError))
		}
	}
}

func (s *Screen) runners(v value) {
	if v.Broker != "" {
		s.printf("Runners join at %s.\n", v.Broker)
	}
	for _, runner := range v.Runners {
		s.printf("  %s (%s, %s)\n", runner.ID, strings.TrimSuffix(fmt.Sprintf("pid %d on %s", runner.PID, runner.Host), " on "), count(runner.Slots, "slot"))
		for _, job := range runner.Jobs {
			s.printf("    %s %s\n", job.Kind, job.About)
		}
		if runner.Unfit != "" {
			s.printf("    %s\n", s.paint(yellow, "takes no work, because "+runner.Unfit))
		}
	}
	s.printf("%s in the queue.\n", count(v.Queue, "job"))
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
