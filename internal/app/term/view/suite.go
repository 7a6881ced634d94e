package view

import (
	"fmt"
	"strings"
	"time"

	"probe/internal/suite"
	"probe/internal/tool"
	"probe/results"
)

// Suite is the view of every tool that runs tests.
func Suite() tool.View {
	return of(func(p page, result results.Result, v suite.Value) { p.suite(result, v, true) })
}

// Sharded is the view of a shard and of merge, which count remarks and keep no list of them.
func Sharded() tool.View {
	return of(func(p page, result results.Result, v suite.Value) { p.suite(result, v, false) })
}

func (p page) suite(result results.Result, v suite.Value, keepsRemarks bool) {
	p.Failures(result)
	if v.Selection == "" {
		return
	}
	if v.Profile != nil {
		p.profile(v.Profile)
	}
	p.List("Not run", v.NotRun, v.NotRunTotal)
	p.List("Flaky", v.Flaky, 0)
	p.quarantined(v)
	p.List("No test reaches", v.Untested, v.UntestedTotal)
	p.leftOut(v.Spared)
	p.audit(v)
	p.notice(v.Notice)
	if v.Mode == "" && result.Status == results.Passed {
		p.Printf("%s%s would run (%s).\n", lines(v.Selected), count(len(v.Selected), "test file"), v.Selection)
		return
	}

	if v.Files == 0 && v.Reused > 0 && result.Status == results.Passed {
		p.Printf("%s  Nothing to run: %s known to be green%s\n", p.Paint(tool.Green.InBold(), "PASSED"), count(v.Reused, "test file"), aboutReused(v.Spared))
		return
	}
	quarantined := max(len(v.Quarantined), v.QuarantinedTotal)
	parts := []string{fmt.Sprintf("%d passed", v.Ran-v.Skipped-v.Failed-quarantined)}
	if v.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", v.Failed))
	}
	if quarantined > 0 {
		parts = append(parts, fmt.Sprintf("%d quarantined", quarantined))
	}
	if v.Skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped", v.Skipped))
	}
	if others := max(len(result.Failures), result.FailuresTotal) - v.Failed; others > 0 && result.Status == results.Failed {
		parts = append(parts, count(others, "other failure"))
	}
	parts = append(parts, remarkCounts(v.RemarkCounts)...)
	files := count(v.Files, "file")
	if v.Reused > 0 {
		files += fmt.Sprintf(", %d more reused%s", v.Reused, aboutReused(v.Spared))
	}
	if len(v.Flaky) > 0 {
		files += fmt.Sprintf(", %d flaky", len(v.Flaky))
	}
	if v.Repeat > 0 {
		files += fmt.Sprintf(", with --repeat=%d", v.Repeat)
	}
	if v.Coverage != nil {
		files += fmt.Sprintf(", covering %v%% of lines", *v.Coverage)
	}
	p.Printf("%s  %s in %s %s\n", p.status(result), strings.Join(parts, ", "), files,
		p.Paint(tool.Faint, fmt.Sprintf("(%s, %s)", v.Selection, (time.Duration(result.DurationMS)*time.Millisecond).Round(10*time.Millisecond))))
	if keepsRemarks && (v.RemarkCounts != (results.RemarkCounts{}) || v.Skipped > 0) {
		p.aside("See why: probe get_failures --remarks")
	}
	// A shard stores no run to go on from.
	if result.Run == "" {
		return
	}
	if result.Status == results.Failed {
		p.aside("Next: probe rerun_failed, or probe get_failures for the details")
	} else if result.Status == results.Passed && quarantined > 0 {
		p.aside("Next: probe get_failures --id=" + v.Quarantined[0].ID + " shows how a quarantined test failed")
	} else if result.Status == results.Passed && len(v.Flaky) > 0 {
		p.aside("Next: probe get_failures shows how a flaky test failed")
	}
}

func (p page) quarantined(v suite.Value) {
	var tests []string
	for _, test := range v.Quarantined {
		tests = append(tests, fmt.Sprintf("%s (until %s): %s", oneLine(test.Test), test.Expires, oneLine(test.Reason)))
	}
	p.List("Failed in quarantine", tests, v.QuarantinedTotal)
}

// remarkCounts leaves out incomplete tests, which are among the skipped ones.
func remarkCounts(counts results.RemarkCounts) (parts []string) {
	if counts.Risky > 0 {
		parts = append(parts, fmt.Sprintf("%d risky", counts.Risky))
	}
	if counts.Warnings > 0 {
		parts = append(parts, count(counts.Warnings, "warning"))
	}
	if counts.Deprecations > 0 {
		parts = append(parts, count(counts.Deprecations, "deprecation"))
	}
	if counts.Notices > 0 {
		parts = append(parts, count(counts.Notices, "notice"))
	}
	return parts
}

func (p page) leftOut(v suite.Spared) {
	if v.LeftOut > 0 {
		p.Printf("Left out without a green record: %s\n", count(v.LeftOut, "test file"))
	}
}

// aboutReused follows the count of reused files.
func aboutReused(v suite.Spared) (text string) {
	if v.ReusedSkipped > 0 {
		text += " with " + count(v.ReusedSkipped, "skipped test")
	}
	if v.ReusedAge != nil && *v.ReusedAge >= 60 {
		text += ", up to " + count(*v.ReusedAge/60, "hour") + " old"
	}
	return text
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

func (p page) audit(v suite.Value) {
	if v.WouldRun == nil {
		return
	}
	p.List("Selection would have missed", v.Missed, 0)
	if len(v.Missed) == 0 {
		p.Printf("Selection would have run %s, and missed no failure.\n", count(*v.WouldRun, "test file"))
	}
}
