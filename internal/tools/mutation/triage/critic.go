package triage

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/internal/tools/mutation/survey"
	"probe/results"
)

//go:embed critic.md
var instructions string

const (
	survivorsInAPrompt = 25
	maxTestFiles       = 10
)

// CriticInput is the arguments of critic.
type CriticInput struct {
	Limit  *int   `json:"limit,omitempty" help:"include at most 'N' survivors (default 25)"`
	Golden bool   `json:"golden,omitempty" help:"include the golden cases, for score_critic, in place of the project's survivors"`
	Survey string `json:"survey,omitempty" help:"take the survivors from the survey in 'FILE' (default: the last)"`
}

// Brief is the value of a result of critic.
type Brief struct {
	// Survivors counts those in the prompt, and Unjudged all that wait.
	Survivors int    `json:"survivors"`
	Unjudged  int    `json:"unjudged"`
	Prompt    string `json:"prompt"`
}

// Critic answers one call of critic.
func Critic(_ context.Context, call *tool.Call, in CriticInput) (results.Result, error) {
	limit := *cmp.Or(in.Limit, new(survivorsInAPrompt))
	if limit < 1 {
		return results.Result{}, fault.New(fault.Usage, "--limit is %d. Give a number from 1 up.", limit)
	}
	if in.Golden {
		return goldenBrief()
	}
	found, judged, err := open(call, in.Survey)
	if err != nil {
		return results.Result{}, err
	}
	if stale := staleness(call, found); stale != "" {
		return results.Result{}, fault.New(fault.StaleSurvey, "%s", stale)
	}
	waiting := unjudged(found, judged)
	brief := Brief{Survivors: min(limit, len(waiting)), Unjudged: len(waiting), Prompt: "Every survivor of the survey has a verdict, so there is nothing to judge."}
	if len(waiting) > 0 {
		brief.Prompt = instructions + "If you can call Probe's tools, give the list to absorb.\n"
	}
	for _, survivor := range waiting[:brief.Survivors] {
		brief.Prompt += evidence(survivor)
	}
	return results.Result{Status: results.Passed, Value: brief}, nil
}

func evidence(s survey.Survivor) string {
	ran := "No test runs this code."
	if s.Executed {
		ran = "These test files passed with it: " + strings.Join(s.Tests[:min(len(s.Tests), maxTestFiles)], ", ")
	}
	if len(s.Tests) > maxTestFiles {
		ran += fmt.Sprintf(" and %d more", len(s.Tests)-maxTestFiles)
	}
	if len(s.Entering) > 0 {
		ran += "\nAmong the tests that enter its block: " + strings.Join(s.Entering, "; ")
	}
	return fmt.Sprintf("\n## %s: %s\n\n%s%s\n%s\n", s.ID, s.Place, block("diff", s.Diff), block("php", s.Context), ran)
}

// block fences text that may itself hold a fence.
func block(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}
