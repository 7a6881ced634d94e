package suite

import (
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/task"
)

// How the test files were chosen.
const (
	selectionAll      = "all"
	selectionAffected = "affected"
	selectionGiven    = "given"
)

// choice is the test files to run.
type choice struct {
	selection string
	// files are in the runner's order.
	files []string
	// changed are the paths that --paths and --base stand for, and untested those that the static graph finds no test for.
	changed, untested []string
	// how says how the changed paths reach each file.
	how map[string]string
	// audited is the choice that an audit holds against the failures.
	audited *choice
	// isShard means that other shards run the rest of the choice.
	isShard bool
	// exact narrows some of the files to certain tests.
	exact map[string]task.File
}

// asked is the selection that the call asks for, which may yet widen to all. With no flags it is all, less what records spare.
func (s *session) asked() string {
	switch {
	case len(s.tests) > 0 || len(s.Exact) > 0:
		return selectionGiven
	case len(s.paths) > 0 || s.Base != "" || s.sampled != nil:
		return selectionAffected
	}
	return selectionAll
}

func (s *session) choose() (choice, error) {
	switch {
	case len(s.Exact) > 0:
		return s.chooseExact()
	case s.asked() == selectionGiven:
		return s.chooseGiven()
	case s.asked() == selectionAffected:
		return s.chooseAffected()
	case s.usesRecords():
		return s.chooseNotGreen(), nil
	}
	return s.everything(""), nil
}

func (s *session) everything(why string) choice {
	s.notice(why)
	return choice{selection: selectionAll, files: s.catalog.paths()}
}

func (s *session) chooseGiven() (choice, error) {
	wanted := map[string]bool{}
	for _, given := range s.tests {
		matched := false
		for _, file := range s.catalog.Files {
			if project.Under(file.Path, given) {
				wanted[file.Path], matched = true, true
			}
		}
		if !matched {
			return choice{}, fault.New(fault.Usage, "--tests: %s is not a test file of the suites in %s, and holds none. To run the tests that reach a file, use --paths.", given, s.config.Path)
		}
	}
	return choice{selection: selectionGiven, files: s.withDependencies(wanted)}, nil
}

func (s *session) chooseExact() (choice, error) {
	chosen := choice{selection: selectionGiven, exact: map[string]task.File{}}
	wanted := map[string]bool{}
	for _, file := range s.Exact {
		if s.catalog.find(file.Path) == nil {
			s.notice(file.Path + " is no longer a test file.")
			continue
		}
		wanted[file.Path], chosen.exact[file.Path] = true, file
	}
	if len(wanted) == 0 {
		return choice{}, fault.New(fault.NoTests, "None of the test files that failed is in the suite any more. Run run_affected.")
	}
	chosen.files = s.withDependencies(wanted)
	return chosen, nil
}
