package pipeline

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"

	"probe/internal/tool"
	"probe/results"
)

//go:embed prompt.md
var prompt string

// Prompt answers run_pipeline.
func (s Service) Prompt(_ context.Context, call *tool.Call, in ScopeInput) (results.Result, error) {
	pipelines, err := s.declared(call)
	if err != nil {
		return results.Result{}, err
	}
	which := "Choose the pipeline that fits the task, and name it in every call:"
	for _, p := range pipelines {
		which += fmt.Sprintf("\n- %s: %s", p.Name, cmp.Or(p.Purpose, "no purpose is given"))
	}
	if p, err := choose(pipelines, in.Pipeline); err == nil {
		which = strings.TrimSpace(fmt.Sprintf("Pass pipeline %q in every call. %s", p.Name, p.Purpose))
	} else if in.Pipeline != "" {
		return results.Result{}, err
	}
	if in.Only != "" {
		which += fmt.Sprintf("\nPass only %q to open_run.", in.Only)
	}
	return results.Result{Status: results.Passed, Value: map[string]string{"prompt": prompt + "\n" + which}}, nil
}
