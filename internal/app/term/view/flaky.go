package view

import (
	"fmt"
	"time"

	"probe/internal/suite/quarantine"
	"probe/internal/tool"
	"probe/internal/tools/flaky"
)

// Flaky is the view of flaky.
func Flaky() tool.View {
	return ofPassed(func(p page, v flaky.Value) {
		var tests, entries []string
		for _, test := range v.Tests {
			about := fmt.Sprintf("failed %d of %d, last on %s", test.Failures, test.Tries, test.LastFailed.Format(time.DateOnly))
			if test.Quarantined {
				about += ", quarantined"
			}
			tests = append(tests, fmt.Sprintf("%5.1f%%  %s  %s", test.Rate, oneLine(test.Test), p.Paint(tool.Faint, "("+about+")")))
		}
		for _, entry := range v.Quarantine {
			until := "until " + entry.Expires
			if entry.Expired {
				until = p.Paint(tool.Red, "expired on "+entry.Expires)
			}
			entries = append(entries, fmt.Sprintf("%s (%s): %s", oneLine(entry.Test), until, oneLine(entry.Reason)))
		}
		if v.Total == 0 {
			p.Printf("No test has both passed and failed on the same inputs in its recent runs.\n")
		}
		p.List("Flaky", tests, v.Total)
		p.List("In "+quarantine.File, entries, 0)
		p.notice(v.Notice)
	})
}
