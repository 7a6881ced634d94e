package term

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/internal/tools/pipeline"
	"probe/results"
)

// pipeline shows the result of a pipeline tool, and reports whether it was one.
func (s *Screen) pipeline(command string, result results.Result) bool {
	if result.Value == nil {
		return false
	}
	encoded, _ := json.Marshal(result.Value)
	switch command {
	case "pipeline_list":
		s.pipelines(decoded[pipeline.Listed](encoded).Pipelines)
		s.failures(result)
	case "pipeline_history":
		s.history(decoded[pipeline.History](encoded))
	case "pipeline_verify":
		s.verified(result, decoded[pipeline.Verified](encoded))
	case "pipeline_run", "pipeline_status", "open_run", "next_step", "report_step":
		s.walked(result, decoded[pipeline.View](encoded))
	case "run_pipeline":
		s.printf("%s\n", decoded[struct{ Prompt string }](encoded).Prompt)
	default:
		return false
	}
	return true
}

func (s *Screen) pipelines(listings []pipeline.Listing) {
	for _, p := range listings {
		s.printf("%s  %s\n", s.paint(bold, p.Name), p.Purpose)
		if len(p.Only) > 0 {
			s.printf("  --only accepts %s\n", strings.Join(p.Only, ", "))
		}
		for _, step := range p.Steps {
			traits := []string{step.Phase, step.Kind, cmp.Or(strings.Join(step.Tags, ", "), "every scope")}
			if step.Group != "" {
				traits = append(traits, "parallel")
			}
			s.printf("  %-20s %s\n", step.ID, s.paint(faint, strings.Join(traits, " · ")))
		}
		s.printf("\n")
	}
}

func standing(v pipeline.View) string {
	text := v.Run + ", " + v.State
	if v.State != pipeline.Complete {
		text += " at " + v.Position
	}
	text += fmt.Sprintf(": %d of %d verified", v.Verified, v.TotalSteps)
	if v.Acknowledged > 0 {
		text += fmt.Sprintf(", %d acknowledged", v.Acknowledged)
	}
	if v.Only != "" {
		text += ", only " + v.Only
	}
	if v.Stale != "" {
		text += ", stale"
	}
	return text
}

func (s *Screen) history(h pipeline.History) {
	if len(h.Runs) == 0 {
		s.printf("%s has not been run.\n", h.Pipeline)
	}
	for _, v := range h.Runs {
		s.printf("%s  %s\n", s.paint(faint, v.Since.Local().Format(time.DateTime)), standing(v))
		s.entries(v.Results, nil)
	}
}

// entries leaves to the notices what they say.
func (s *Screen) entries(entries []pipeline.Entry, notices []string) {
	for _, e := range entries {
		tint := cmp.Or(map[string]string{pipeline.Passed: green, pipeline.Failed: red, pipeline.Errored: red, "": faint}[e.Verdict], yellow)
		note, _, _ := strings.Cut(cmp.Or(e.Message, e.Summary), "\n")
		if e.Verdict == pipeline.Failed || e.Verdict == pipeline.Errored {
			note = e.Log
		} else if slices.Contains(notices, e.ID+": "+e.Message) {
			note = ""
		}
		if e.ServerRun {
			note = fmt.Sprintf("%-7s %s", (time.Duration(e.Millis) * time.Millisecond).Round(10*time.Millisecond), note)
		}
		s.printf("  %s %-20s %s\n", s.paint(tint, fmt.Sprintf("%-12s", cmp.Or(e.Verdict, "not run"))), e.ID, s.paint(faint, strings.TrimSpace(note)))
	}
}

// objections are findings, whatever their ids.
func (s *Screen) objections(result results.Result, notices []string) {
	for _, failure := range result.Failures {
		s.failure(failure.Message)
	}
	for _, notice := range notices {
		s.printf("%s\n", s.paint(yellow, notice))
	}
}

func (s *Screen) walked(result results.Result, v pipeline.View) {
	if v.Results == nil && v.Result != nil {
		v.Results = append(v.Results, *v.Result)
	}
	s.entries(v.Results, v.Notices)
	s.objections(result, v.Notices)
	s.printf("%s  %s\n", s.status(result), standing(v))
	if v.Step != nil && result.Status == results.Passed {
		s.printf("%s\n", s.paint(faint, strings.TrimSpace("Next: "+cmp.Or(v.Step.Skill, v.Step.ID)+"  "+v.Step.Instruction)))
	}
}

func (s *Screen) verified(result results.Result, v pipeline.Verified) {
	if s.objections(result, v.Notices); result.Status != results.Passed {
		s.printf("%s  %s is not verified\n", s.status(result), v.Pipeline)
		return
	}
	s.printf("%s  %s: %s verified %s\n", s.status(result), v.Pipeline, v.Run, strings.Join(v.Counted, ", "))
	s.list("Not counted", v.Uncounted, 0)
}
