package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/internal/tool"
	"probe/internal/tools/pipeline"
	"probe/results"
)

// PipelineList is the view of pipeline_list.
func PipelineList() tool.View {
	return of(func(p page, result results.Result, v pipeline.Listed) {
		p.pipelines(v.Pipelines)
		p.Failures(result)
	})
}

// PipelineHistory is the view of pipeline_history.
func PipelineHistory() tool.View { return of(page.history) }

// PipelineVerify is the view of pipeline_verify.
func PipelineVerify() tool.View { return of(page.verified) }

// PipelineRun is the view of every tool that answers with where a pipeline's run is.
func PipelineRun() tool.View { return of(page.walked) }

func (p page) pipelines(listings []pipeline.Listing) {
	for _, listing := range listings {
		p.Printf("%s  %s\n", p.Paint(tool.Bold, listing.Name), listing.Purpose)
		if len(listing.Only) > 0 {
			p.Printf("  --only accepts %s\n", strings.Join(listing.Only, ", "))
		}
		for _, step := range listing.Steps {
			traits := []string{step.Phase, step.Kind, cmp.Or(strings.Join(step.Tags, ", "), "every scope")}
			if step.Group != "" {
				traits = append(traits, "parallel")
			}
			p.Printf("  %-20s %s\n", step.ID, p.Paint(tool.Faint, strings.Join(traits, " · ")))
		}
		p.Printf("\n")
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

func (p page) history(_ results.Result, h pipeline.History) {
	if len(h.Runs) == 0 {
		p.Printf("%s has not been run.\n", h.Pipeline)
	}
	for _, v := range h.Runs {
		p.Printf("%s  %s\n", p.Paint(tool.Faint, v.Since.Local().Format(time.DateTime)), standing(v))
		p.entries(v.Results, nil)
	}
}

// entries leaves to the notices what they say.
func (p page) entries(entries []pipeline.Entry, notices []string) {
	for _, e := range entries {
		tint := cmp.Or(map[string]tool.Style{pipeline.Passed: tool.Green, pipeline.Failed: tool.Red, pipeline.Errored: tool.Red, "": tool.Faint}[e.Verdict], tool.Yellow)
		note, _, _ := strings.Cut(cmp.Or(e.Message, e.Summary), "\n")
		if e.Verdict == pipeline.Failed || e.Verdict == pipeline.Errored {
			note = e.Log
		} else if slices.Contains(notices, e.ID+": "+e.Message) {
			note = ""
		}
		if e.ServerRun {
			note = fmt.Sprintf("%-7s %s", (time.Duration(e.Millis) * time.Millisecond).Round(10*time.Millisecond), note)
		}
		p.Printf("  %s %-20s %s\n", p.Paint(tint, fmt.Sprintf("%-12s", cmp.Or(e.Verdict, "not run"))), e.ID, p.Paint(tool.Faint, strings.TrimSpace(note)))
	}
}

// objections are findings, whatever their ids.
func (p page) objections(result results.Result, notices []string) {
	for _, failure := range result.Failures {
		p.Failure(failure.Message)
	}
	for _, notice := range notices {
		p.Printf("%s\n", p.Paint(tool.Yellow, notice))
	}
}

func (p page) walked(result results.Result, v pipeline.View) {
	if v.Results == nil && v.Result != nil {
		v.Results = append(v.Results, *v.Result)
	}
	p.entries(v.Results, v.Notices)
	p.objections(result, v.Notices)
	p.Printf("%s  %s\n", p.status(result), standing(v))
	if v.Step != nil && result.Status == results.Passed {
		p.Printf("%s\n", p.Paint(tool.Faint, strings.TrimSpace("Next: "+cmp.Or(v.Step.Skill, v.Step.ID)+"  "+v.Step.Instruction)))
	}
}

func (p page) verified(result results.Result, v pipeline.Verified) {
	p.objections(result, v.Notices)
	if result.Status != results.Passed {
		p.Printf("%s  %s is not verified\n", p.status(result), v.Pipeline)
		return
	}
	p.Printf("%s  %s: %s verified %s\n", p.status(result), v.Pipeline, v.Run, strings.Join(v.Counted, ", "))
	p.List("Not counted", v.Uncounted, 0)
}
