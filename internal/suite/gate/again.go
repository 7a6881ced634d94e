package gate

import (
	"maps"
	"slices"
	"strings"

	"probe/internal/base/sets"
	"probe/internal/protocol/task"
	"probe/results"
)

// ToRunAgain addresses the tests that failed the run exactly, and whole files where the fault or the gap is not one test's.
func ToRunAgain(summary results.Summary) []task.File {
	whole, red := sets.Of(summary.NotRun), map[string][]string{}
	for _, report := range summary.Reports {
		for _, test := range report.Tests {
			if test.Blocks() {
				red[test.File] = append(red[test.File], test.ID)
			}
		}
		if len(report.Problems) > 0 {
			maps.Copy(whole, sets.Of(report.Loaded))
		}
	}
	var files []task.File
	for file := range whole {
		files = append(files, task.File{Path: file})
	}
	for file, ids := range red {
		if !whole[file] {
			files = append(files, task.File{Path: file, Only: ids})
		}
	}
	slices.SortFunc(files, func(a, b task.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
