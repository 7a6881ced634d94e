// Package schedule is the stage that runs the chosen test files, and gives each unit one report.
//
// Units and NewPlan are pure: they decide what runs together, and in what order. Run sends the jobs. It
// also takes back whatever the plan itself may have caused: splitting a file, or running two at the
// same time, never decides a verdict.
package schedule

import (
	"fmt"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/suite/catalog"
)

// Units makes each file a unit, joining files whose tests depend on each other. exact, if not nil, narrows
// the files to certain tests. needs lists the other test files that must be loaded with one.
func Units(cat *catalog.Catalog, files []string, exact map[string]task.File, needs func(string) []string) []task.Unit {
	unitOf := map[string]int{}
	var units []task.Unit
	for _, name := range files {
		if _, placed := unitOf[name]; !placed {
			for _, member := range cat.Group(name) {
				unitOf[member] = len(units)
			}
			units = append(units, task.Unit{ID: name})
		}
		file := cat.Find(name).Address()
		switch narrowed, isListed := exact[name]; {
		case narrowed.Only != nil:
			file.Only, file.OrAll = narrowed.Only, true
		case !isListed && exact != nil:
			// It is here only for the tests that others depend on.
			file.Only = []string{}
		}
		unit := &units[unitOf[name]]
		unit.Files = append(unit.Files, file)
		for _, need := range slices.Concat(needs(name), cat.Shared()) {
			unit.Needs = append(unit.Needs, cat.Find(need).Address())
		}
	}
	return units
}

func pathsOf(units []task.Unit) (paths []string) {
	for _, unit := range units {
		paths = append(paths, unit.Paths()...)
	}
	return paths
}

// about names a job for status.
func about(units []task.Unit) string {
	if len(units) == 1 {
		return units[0].ID
	}
	return fmt.Sprintf("%s and %d more", units[0].ID, len(units)-1)
}
