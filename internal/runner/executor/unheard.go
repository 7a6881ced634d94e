package executor

import (
	"bytes"
	"maps"
	"os"
	"regexp"

	"probe/internal/protocol/retry"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/results"
)

// mostForks bounds the repeats for unheard warnings. Each repeat needs a newly compiled script.
const mostForks = 20

// try runs units in one fork, and again if that fork was deaf to a compiler's warning that could matter.
// A failure of a deaf fork is dropped only on evidence that the deafness caused it; otherwise it is a flake.
func (j job) try(setup task.Setup, units []task.Unit) (attempt, error) {
	last, deaf, err := j.untilHeard(setup, units)
	if err != nil {
		return attempt{}, err
	}
	for i, red := range deaf {
		if last.reports[i].Red() {
			last.reports[i] = retry.Confirmed(last.reports[i], red)
			delete(deaf, i)
		}
	}
	causedByDeafness, err := j.failOnlyWhenDeaf(setup, units, deaf)
	if err != nil {
		return attempt{}, err
	}
	for i, red := range deaf {
		if _, excused := causedByDeafness[i]; !excused {
			passed := whole(units[i], last.reports[i])
			last.reports[i] = flaky(last.reports[i], red)
			last.reports[i].Flaky = passed
		}
	}
	return last, nil
}

// untilHeard gives the first fork that missed no warning, and each unit's first red report from those before it.
func (j job) untilHeard(setup task.Setup, units []task.Unit) (attempt, map[int]results.Report, error) {
	deaf := map[int]results.Report{}
	for forks := 1; ; forks++ {
		last, err := j.tryOnce(setup, units)
		if err != nil || forks == mostForks || !j.couldMind(last.exit, setup) {
			return last, deaf, err
		}
		for i, report := range last.reports {
			if _, known := deaf[i]; !known && report.Red() {
				deaf[i] = report
			}
		}
	}
}

// failOnlyWhenDeaf keeps the suspects that fail again on an empty cache and then pass twice, as a
// test that expects the warning does. Twice, so that one which fails every other time is not among them.
func (j job) failOnlyWhenDeaf(setup task.Setup, units []task.Unit, suspects map[int]results.Report) (map[int]results.Report, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	j.worker.Stop()
	heard, deaf, err := j.untilHeard(setup, units)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(deaf, func(i int, _ results.Report) bool { return !suspects[i].Red() || heard.reports[i].Red() })
	if len(deaf) == 0 {
		return nil, nil
	}
	if heard, err = j.tryOnce(setup, units); err != nil {
		return nil, err
	}
	maps.DeleteFunc(deaf, func(i int, _ results.Report) bool { return heard.reports[i].Red() })
	return deaf, nil
}

var mindsDeprecations = regexp.MustCompile(`(?i)deprecation|failOnAllIssues|Symfony\\+Bridge|phpunit-bridge`)

// couldMind reports whether a compiler warning that the fork did not hear could change a verdict.
// Packages are full of deprecations, which matter only to a project that asks for them.
func (j job) couldMind(exit worker.Exit, setup task.Setup) bool {
	if exit.Unheard == "" || exit.TimedOut {
		return false
	}
	configuration, err := os.ReadFile(j.project.Path(setup.Configuration))
	// Without its zeros, UTF-16 matches too.
	return exit.Unheard != "deprecation" || j.worker.HandlesErrors() || err != nil || mindsDeprecations.Match(bytes.ReplaceAll(configuration, []byte{0}, nil))
}
