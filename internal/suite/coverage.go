package suite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/suite/coverage"
	"probe/internal/tool"
	"probe/results"
)

// ReportsCoverage reports whether the call asks for the figure or a report of it.
func (in Input) ReportsCoverage() bool {
	return in.CoverageClover != "" || in.CoverageHTML != "" || in.Min != ""
}

func (in Input) measures() bool { return in.collects || in.ReportsCoverage() }

func (in Input) coverageTargets(cwd string) (clover coverage.Clover, html coverage.HTML) {
	if in.CoverageClover != "" {
		clover = coverage.Clover(project.Absolute(in.CoverageClover, cwd))
	}
	if in.CoverageHTML != "" {
		html = coverage.HTML(project.Absolute(in.CoverageHTML, cwd))
	}
	return clover, html
}

func (in Input) clearCoverage(cwd string) {
	if clover, html := in.coverageTargets(cwd); !in.DryRun {
		clover.Clear()
		html.Clear()
	}
}

func (r *request) resolveCoverage(call *tool.Call) error {
	if !r.measures() {
		return nil
	}
	if len(r.Paths) > 0 || r.Base != "" || len(r.Tests) > 0 || len(r.Exact) > 0 {
		return fault.New(fault.Usage, "Coverage runs every test, since a part of the suite gives a figure that is too low. Leave out --paths, --base and --tests.")
	}
	r.All = true
	clover, html := r.coverageTargets(call.Cwd)
	if clover != "" && (string(clover) == string(html) || (r.JUnit != "" && string(clover) == project.Absolute(r.JUnit, call.Cwd))) {
		return fault.New(fault.Usage, "--coverage-clover is %s, where another report goes. Give each report its own place.", clover)
	}
	return cmp.Or(r.Min.Check(), clover.Check(), html.Check())
}

// testSetup is the setup of the jobs that run tests. Discovery and warming up never measure.
func (r *request) testSetup() task.Setup {
	if r.measures() {
		return r.setup.Measuring()
	}
	return r.setup
}

// noteCoverage tells the book of the reports before they exist. A folder ends in a slash.
func (s *session) noteCoverage() error {
	clover, html := s.coverageTargets(s.call.Cwd)
	outputs := inProject(s.call.Project, string(clover))
	for _, dir := range inProject(s.call.Project, string(html)) {
		outputs = append(outputs, dir+"/")
	}
	if len(outputs) == 0 || s.DryRun {
		return nil
	}
	return s.bookDocument().Update(func(book *record.Book) {
		for _, output := range outputs {
			book.NoteOutput(output)
		}
	})
}

func (s *session) isCoveragePage(file string) bool {
	return coverage.IsPage(file) && slices.ContainsFunc(s.book.Outputs, func(output string) bool {
		return strings.HasSuffix(output, "/") && strings.HasPrefix(file, output)
	})
}

// cover writes the reports, and holds the figure against --min. There is a figure only if every test gave its part.
func (e *execution) cover(summary *results.Summary) error {
	if !e.ReportsCoverage() || summary.Ran == 0 {
		return nil
	}
	if len(summary.NotRun) > 0 || (e.Bail && summary.Status == results.Failed) || slices.ContainsFunc(summary.Reports, didNotLoad) {
		e.notice("There is no coverage, because the run was cut short.")
		return nil
	}
	pieces, err := coveragePieces(summary.Reports)
	if err != nil {
		return err
	}
	figure, err := e.writeCoverage(pieces)
	if err != nil {
		return err
	}
	if e.covered = new(figure.Percent()); e.setup.Narrows() || len(e.setup.Testsuites) > 0 {
		e.notice("Coverage counts only the tests that --filter, --group, --exclude-group, --testsuite and the runner's arguments leave.")
	}
	if figure.Below(e.Min) {
		summary.Status, summary.Failures = results.Failed, append(summary.Failures, results.Failure{
			ID:      strconv.Itoa(len(summary.Failures) + len(summary.Forgiven) + 1),
			Message: fmt.Sprintf("Coverage is %v%% (%d of %d lines), below the minimum of %s%%.", figure.Percent(), figure.Covered, figure.Lines, e.Min.Number()),
		})
	}
	return nil
}

func didNotLoad(report results.Report) bool {
	return len(report.Tests) == 0 && slices.ContainsFunc(report.Problems, func(problem results.Problem) bool { return !problem.Issue })
}

func coveragePieces(reports []results.Report) (pieces [][]byte, err error) {
	for _, report := range reports {
		if (len(report.Tests) > 0 && len(report.Coverage) == 0) || slices.ContainsFunc(report.Coverage, func(piece []byte) bool { return len(piece) == 0 }) {
			return nil, fault.New(task.CoverageIncomplete, "%s left no coverage, so any figure would be too low. Make it run to its end, and measure again.", report.Unit)
		}
		pieces = append(pieces, report.Coverage...)
	}
	return pieces, nil
}

func (e *execution) writeCoverage(pieces [][]byte) (coverage.Figure, error) {
	e.call.Report(tool.Progress{Phase: "Joining coverage"})
	clover, html := e.coverageTargets(e.call.Cwd)
	made, err := dispatch.Ask[task.Covered](e.run, task.KindCoverage, task.Coverage{Setup: e.testSetup(), Pieces: pieces, Clover: clover != "", HTML: html != ""})
	if err != nil {
		return coverage.Figure{}, err
	}
	if made.Lines == 0 {
		return coverage.Figure{}, fault.New(task.NoCoverageSource, "The files that %s names for coverage have no executable line. Check its <source>.", e.config.Path)
	}
	root, _ := filepath.EvalSymlinks(e.call.Project.Root)
	if err := cmp.Or(clover.Write(made.Clover, made.Root, root), html.Write(made.HTML)); err != nil {
		return coverage.Figure{}, fault.New(task.CoverageReport, "A coverage report cannot be written: %v. Name a place that you can write to.", err)
	}
	return coverage.Figure{Covered: made.Covered, Lines: made.Lines}, nil
}
