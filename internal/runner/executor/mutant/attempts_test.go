package mutant

import "testing"

func TestKnownAttemptsLeaveOpenOnlyWhatVaries(t *testing.T) {
	t.Parallel()
	var known knownAttempts
	known.learn("tests", []string{"program rm a.txt", "program cp /tmp/ab12.png out", "service Redis set"})
	known.learn("tests", []string{"program rm a.txt", "program cp /tmp/ab34.png out", "service Redis set"})
	known.learn("other tests", []string{"program rm b.txt"})
	for attempt, want := range map[string]bool{
		"program rm a.txt": true, "program rm b.txt": true, "program cp /tmp/xy.png out": true, "service Redis set": true,
		"program rm c.txt": false, "program cp /tmp/xy.png in": false, "program cp /home/xy.png out": false, "service Redis flushdb": false,
	} {
		if got := known.allows(attempt); got != want {
			t.Errorf("%q gives %t", attempt, got)
		}
	}
}
