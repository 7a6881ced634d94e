package tests

import (
	"context"
	"slices"

	"probe/internal/protocol/task"
	"probe/results"
)

// Alone runs a unit in a fork of its own. Tests that a crash or a stopOn… option cut off go on in
// a new fork, for as long as that gets anywhere. After a timeout they are left as not run.
func (r Runner) Alone(ctx context.Context, setup task.Setup, unit task.Unit) (results.Report, error) {
	last, err := r.Try(ctx, setup, []task.Unit{unit})
	if err != nil {
		return results.Report{}, err
	}
	report := last.Reports[0]
	gained := CountFinished(report.Tests) > 0
	for gained && CountFinished(report.Tests) < len(report.Tests) && !last.Exit.TimedOut {
		last, err = r.Try(ctx, setup, []task.Unit{remainder(unit, report)})
		if err != nil {
			return results.Report{}, err
		}
		gained = absorb(&report, last.Reports[0])
	}
	return report, nil
}

// remainder narrows a unit to its tests without a verdict. A red test does not run again as a dependency.
func remainder(unit task.Unit, report results.Report) task.Unit {
	unit.Files = slices.Clone(unit.Files)
	for i := range unit.Files {
		file := &unit.Files[i]
		file.Only, file.OrAll, file.Never = []string{}, false, slices.Clone(file.Never)
		for _, test := range report.Tests {
			switch {
			case test.File != file.Path:
			case test.Outcome == "":
				file.Only = append(file.Only, test.ID)
			case test.Outcome.Red():
				file.Never = append(file.Never, test.ID)
			}
		}
	}
	return unit
}

// absorb adds a later fork's verdicts to a report, and says whether there were any. The first verdict stands.
func absorb(report *results.Report, more results.Report) bool {
	later := map[[2]string]results.Test{}
	for _, test := range more.Tests {
		later[[2]string{test.File, test.ID}] = test
	}
	gained := false
	for i, test := range report.Tests {
		if next := later[[2]string{test.File, test.ID}]; test.Outcome == "" && next.Outcome != "" {
			report.Tests[i], gained = next, true
		}
	}
	for _, problem := range more.Problems {
		if !slices.ContainsFunc(report.Problems, func(known results.Problem) bool {
			return known.Test == problem.Test && known.Fault.Message == problem.Fault.Message
		}) {
			report.Problems = append(report.Problems, problem)
		}
	}
	report.Coverage = append(report.Coverage, more.Coverage...)
	report.MarkLoaded(more.Loaded...)
	for file, millis := range more.Millis {
		report.Millis[file] += millis
	}
	return gained
}
