package executor

import (
	"slices"

	"probe/internal/protocol/task"
	"probe/results"
)

// alone runs a unit in a fork of its own. Tests that a crash or a stopOn… option cut off go on in
// a new fork, for as long as that gets anywhere. After a timeout they are left as not run.
func (j job) alone(setup task.Setup, unit task.Unit) (results.Report, error) {
	last, err := j.try(setup, []task.Unit{unit})
	if err != nil {
		return results.Report{}, err
	}
	report := last.reports[0]
	for gained := finished(report.Tests) > 0; gained && finished(report.Tests) < len(report.Tests) && !last.exit.TimedOut; {
		if last, err = j.try(setup, []task.Unit{remainder(unit, report)}); err != nil {
			return results.Report{}, err
		}
		gained = absorb(&report, last.reports[0])
	}
	return report, nil
}

func finished(tests []results.Test) int {
	n := 0
	for _, test := range tests {
		if test.Outcome != "" {
			n++
		}
	}
	return n
}

// remainder narrows a unit to its tests without a verdict. A red test does not run again as a dependency.
func remainder(unit task.Unit, report results.Report) task.Unit {
	unit.Files = slices.Clone(unit.Files)
	for i := range unit.Files {
		file := &unit.Files[i]
		file.Only, file.OrAll, file.Never = []string{}, false, nil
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
