package term

import "probe/internal/suite"

func (s *Screen) explanation(v suite.Explanation) {
	state := ""
	if v.Selected != nil && *v.Selected {
		state = " is selected"
	} else if v.Selected != nil {
		state = " is not selected"
	}
	s.printf("%s%s. %s\n", s.paint(bold, v.Path), state, v.Reason)
	if len(v.Changes) > 1 {
		s.list("All changes", v.Changes, v.ChangesTotal)
	}
	for _, cause := range v.Causes {
		s.printf("  It runs %s, because %s. %s\n", cause.Effect, cause.What, s.paint(faint, cause.Fix))
	}
	for _, test := range v.Tests {
		s.printf("  %s  %s\n", test.Path, s.paint(faint, test.How))
	}
	s.notice(v.Notice)
}
