package suite

import (
	"slices"
	"strconv"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/results"
)

// A changed file that no test loads can still break the app. It must at least parse.

// unparsed finds the syntax errors in the changed files that no test is known to load or read.
func (s *session) unparsed(chosen choice) ([]results.Problem, error) {
	files := chosen.untested
	if s.judge != nil {
		files = s.unrecorded(s.changedBy(chosen))
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.HasSuffix(file, ".blade.php") })
	key := tree.Sum(string(hashOf(s.snapshot, files...)), s.caller.PHP)
	if last := s.parsed.Load(); len(files) == 0 || (last != nil && *last == key) {
		return nil, nil
	}
	answer, err := dispatch.Ask[task.Parsed](s.run, task.KindParse, task.Parse{Setup: s.setup, Files: files})
	if err == nil && len(answer.Problems) == 0 {
		s.parsed.Store(&key)
	}
	return answer.Problems, err
}

// failUnparsed adds a failure for each file that does not parse, unless a test has failed on it. It returns the files.
func failUnparsed(summary *results.Summary, problems []results.Problem) (files []string) {
	for _, problem := range problems {
		files = append(files, problem.File)
		if slices.ContainsFunc(summary.Failures, func(failure results.Failure) bool { return strings.Contains(failure.Message, problem.File+":") }) {
			continue
		}
		report := results.Report{Unit: problem.File, Problems: []results.Problem{problem}}
		failure := report.Failures()[0]
		failure.ID = strconv.Itoa(len(summary.Failures) + len(summary.Forgiven) + 1)
		summary.Status, summary.Failures, summary.Reports = results.Failed, append(summary.Failures, failure), append(summary.Reports, report)
	}
	return files
}
