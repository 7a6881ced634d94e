package web

import (
	"cmp"
	"net/http"
	"os"
	"time"

	"probe/internal/tools/mutation/survey"
	"probe/internal/tools/mutation/verdicts"
)

const maxSurvivors = 500

type survivor struct {
	survey.Place
	Diff      string `json:"diff"`
	Verdict   string `json:"verdict,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	Waived    bool   `json:"waived,omitempty"`
}

func (s *site) survivors(*http.Request) (any, error) {
	if _, err := os.Stat(survey.Last(s.project)); err != nil {
		return struct{}{}, nil //nolint:nilerr // There has been no survey.
	}
	found, err := survey.Read(survey.Last(s.project))
	judged, ledgerErr := verdicts.Read(s.project.Root)
	rows := []survivor{}
	for _, one := range found.Survivors[:min(len(found.Survivors), maxSurvivors)] {
		entry, _ := judged.Find(one.ID)
		rows = append(rows, survivor{one.Place, one.Diff, entry.Verdict, entry.Rationale, entry.IsWaived(time.Now())})
	}
	return map[string]any{"counts": found.Counts, "survivors": rows, "changed": found.Changed(s.project)}, cmp.Or(err, ledgerErr)
}
