package term

import (
	"fmt"

	"probe/internal/tools/mutation"
	"probe/internal/tools/mutation/survey"
	"probe/internal/tools/mutation/triage"
	"probe/results"
)

// mutation shows the result of a tool of mutation testing, and reports whether it was one.
func (s *Screen) mutation(command string, result results.Result, encoded []byte) bool {
	has := decoded[struct{ Survived, Reused *int }](encoded)
	switch {
	case result.Value == nil:
		return false
	case command == "report":
		s.report(result, decoded[triage.Reported](encoded))
	case command == "critic":
		s.printf("%s\n", decoded[triage.Brief](encoded).Prompt)
	case command == "absorb":
		v := decoded[triage.Absorbed](encoded)
		s.printf("The ledger has %d new and %d changed verdicts. Still unjudged: %d.\n", v.Added, v.Changed, v.Unjudged)
	case command == "score_critic":
		v := decoded[triage.Score](encoded)
		s.failures(result)
		s.printf("%s  %d of %d right, %s missed\n", s.status(result), v.Right, v.Cases, count(v.MissedGaps, "real gap"))
	case command == "survey" || command == "mutate_check" || (command == "rerun_failed" && has.Survived != nil && has.Reused != nil):
		s.mutants(result, decoded[mutation.SurveyValue](encoded), decoded[mutation.CheckValue](encoded).Untried)
	default:
		return false
	}
	return true
}

func outcomes(c survey.Counts) string {
	text := fmt.Sprintf("%d killed, %d survived", c.Killed, c.Survived)
	for i, n := range []int{c.TimedOut, c.Invalid, c.Uncovered} {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, []string{"timed out", "invalid", "uncovered"}[i])
		}
	}
	return text
}

func (s *Screen) mutants(result results.Result, v mutation.SurveyValue, untried int) {
	s.failures(result)
	var places []string
	for _, place := range v.New {
		places = append(places, place.String()+" "+s.paint(faint, place.ID))
	}
	s.list("Survivors with no verdict", places, v.Unjudged)
	s.list("No test loads", v.Untested, 0)
	s.notice(v.Notice)
	s.printf("%s  %s %s\n", s.status(result), outcomes(v.Counts), s.paint(faint, fmt.Sprintf("(%d reused, %.1fs)", v.Reused, float64(result.DurationMS)/1000)))
	if untried > 0 {
		s.aside(fmt.Sprintf("%d more were not tried; --limit=0 tries all.", untried))
	}
	switch {
	case result.Status == results.Failed:
		s.aside("Next: probe-coord get_failures --id=N shows a survivor's diff")
	case v.Unjudged > 0:
		s.aside("The diffs are in " + v.Out + ". Next: probe-coord critic, then absorb")
	case v.Survived > 0:
		s.aside("Next: probe-coord report")
	}
}

func (s *Screen) report(result results.Result, v triage.Reported) {
	tint := green
	if v.RealGaps > 0 {
		tint = red
	}
	s.printf("%s\n", s.paint(bold+";"+tint, count(v.RealGaps, "real gap")))
	for _, gap := range v.Gaps {
		s.printf("  %s %s\n    %s\n    Test: %s\n", gap.Place, s.paint(faint, gap.ID), oneLine(gap.Rationale), oneLine(gap.SuggestedTestIntent))
		if gap.WaivedUntil != "" {
			s.printf("    %s\n", s.paint(yellow, "Its waiver ended on "+gap.WaivedUntil+"."))
		}
	}
	for i, rows := range [][]triage.Row{v.Unjudged, v.Waived, v.LowValue, v.Equivalent, v.Closed} {
		var items []string
		for _, row := range rows {
			if row.WaivedUntil != "" {
				row.Rationale = "until " + row.WaivedUntil + ": " + row.Rationale
			}
			items = append(items, row.String()+" "+s.paint(faint, oneLine(row.ID+" "+row.Rationale)))
		}
		s.list([]string{"Not yet judged", "Waived", "Low value", "Equivalent", "Now killed"}[i], items, 0)
	}
	s.list("No test loads", v.Untested, 0)
	s.notice(v.Notice)
	s.printf("%s  %s\n", s.status(result), outcomes(v.Counts))
	if v.Elsewhere > 0 {
		s.aside("The ledger also has " + count(v.Elsewhere, "verdict") + " outside this survey.")
	}
}
