package suite

import (
	"slices"

	"probe/results"
)

func (s *session) dryRun(chosen choice) (results.Result, error) {
	files := slices.DeleteFunc(slices.Clone(chosen.files), func(path string) bool {
		file := s.catalog.find(path)
		return file.Tests == 0 && !file.Broken && !s.setup.Narrows()
	})
	if s.setup.Narrows() && len(files) > 0 {
		var err error
		if files, err = s.matching(files); err != nil {
			return results.Result{}, err
		}
	}
	if len(files) == 0 && s.emptyIsError(chosen) {
		return results.Result{}, s.noTests()
	}
	slices.Sort(files)
	value := Value{Spared: s.spared(chosen), Selection: chosen.selection, Selected: append([]string{}, files...), Notice: s.noticeText()}
	value.RetriedSkips = s.retriedSkips(chosen)
	value.Untested, value.UntestedTotal = listed(s.untested(chosen, slices.DeleteFunc(files, func(path string) bool { return s.green[path] })))
	return results.Result{Status: results.Passed, Value: value}, nil
}
