package pipeline

import (
	"os"
	"slices"
	"testing"
	"time"

	"probe/internal/project"
	"probe/internal/suite/quarantine"
)

func TestAReceiptEndsWithAQuarantineThatWasInForce(t *testing.T) {
	daysAgo := func(days int) time.Time { return time.Now().UTC().AddDate(0, 0, -days) }
	opened := daysAgo(3)
	for name, c := range map[string]struct {
		lastDay time.Time
		want    []string
	}{
		"expired before the run":    {opened.AddDate(0, 0, -1), nil},
		"in force on the run's day": {opened, []string{"stale"}},
		"in force still":            {daysAgo(-1), nil},
	} {
		s := runStore{project.Project{Root: t.TempDir(), Home: t.TempDir()}, "pr"}
		entry := "- {test: 'ATest::test_it', reason: slow, expires: " + c.lastDay.Format(time.DateOnly) + "}"
		if err := os.WriteFile(s.project.Path(quarantine.File), []byte(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := s.save(&Run{ID: "r", Coverage: covered, Opened: opened, Steps: []Entry{{ID: "a", Verdict: Passed}}}); err != nil {
			t.Fatal(err)
		}
		receipt, err := s.read("r")
		if err != nil {
			t.Fatal(err)
		}
		if got := refusals(receipt, false, Step{ID: "a"}); !slices.Equal(got, c.want) {
			t.Errorf("%s: the refusals are %v, want %v", name, got, c.want)
		}
	}
}
