package tests

import (
	"slices"

	"probe/results"
)

// minStreak is how many red units in a row make it likely that the next is red too.
const minStreak = 2

// Streak is what a slot has learned from the units of one call that were red alone. It lets a red suite run
// each unit once, where confirming each failure would run it twice. The zero value is ready for use.
type Streak struct {
	call string
	// length counts the red units since the last green one.
	length int
	// firstWith has the first unit that failed alone of each cause. A cause is common once another has too.
	firstWith map[string]string
	common    map[string]bool
	// lastWasCommon means that the last unit failed of common causes only.
	lastWasCommon bool
	// misled means that units which shared a fork did not fail as they do alone.
	misled bool
}

// Begin forgets what any other call has shown.
func (s *Streak) Begin(call string) {
	if s.call != call || s.common == nil {
		*s = Streak{call: call, firstWith: map[string]string{}, common: map[string]bool{}}
	}
}

// Note takes the report of a unit that had a plain fork to itself.
func (s *Streak) Note(alone results.Report) {
	if !alone.Red() || alone.Flaky {
		s.End()
		return
	}
	for _, cause := range alone.Causes() {
		first, known := s.firstWith[cause]
		if !known {
			s.firstWith[cause] = alone.Unit
		} else if cause != "" && first != alone.Unit {
			s.common[cause] = true
		}
	}
	s.length++
	s.lastWasCommon = s.explains(alone)
}

// End says that the next unit is no likelier to be red than any other.
func (s *Streak) End() { s.length, s.lastWasCommon = 0, false }

// IsOn reports whether the next unit is likely to be red.
func (s *Streak) IsOn() bool { return s.length >= minStreak || s.hasCommonCause() }

// hasCommonCause reports whether the next unit is likely to fail as others have.
func (s *Streak) hasCommonCause() bool { return s.lastWasCommon && !s.misled }

// explains reports whether each failure of a red report has a common cause.
func (s *Streak) explains(report results.Report) bool {
	return !s.misled && !slices.ContainsFunc(report.Causes(), func(cause string) bool { return !s.common[cause] })
}
