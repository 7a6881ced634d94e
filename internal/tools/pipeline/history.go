package pipeline

import (
	"cmp"
	"context"
	"slices"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/tool"
	"probe/results"
)

// HistoryInput is the arguments of `pipeline history`.
type HistoryInput struct {
	Pipeline string `json:"pipeline,omitempty" argument:"NAME" help:"the pipeline's 'NAME', which is needed if there are several"`
	Run      string `json:"run,omitempty" help:"show the run with this 'ID', step by step"`
	Limit    *int   `json:"limit,omitempty" help:"show the newest 'N' runs (default 20)"`
}

// History is the value of a result of `pipeline history`. Its runs are newest first.
type History struct {
	Pipeline string `json:"pipeline"`
	Runs     []View `json:"runs"`
}

// History passes for every answer that it can give, so that it cannot be taken for a gate.
func (s Service) History(ctx context.Context, call *tool.Call, in HistoryInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	limit := *cmp.Or(in.Limit, new(maxRuns))
	if limit < 1 {
		return results.Result{}, fault.New(fault.Usage, "--limit is %d. Give a number from 1 up.", limit)
	}
	now, err := w.now()
	if err != nil {
		return results.Result{}, err
	}
	views, err := w.history(now.Tree)
	if err != nil {
		return results.Result{}, err
	}
	if in.Run != "" {
		views = slices.DeleteFunc(views, func(v View) bool { return v.Run != in.Run })
		if len(views) == 0 {
			return results.Result{}, fault.New(fault.NoRun, "%s has no run %q. Probe keeps its last %d.", w.Name, in.Run, maxRuns)
		}
	} else {
		for i := range views {
			views[i].Results = nil
		}
	}
	return results.Result{Status: results.Passed, Value: History{w.Name, views[:min(limit, len(views))]}}, nil
}

// history shows each run against the steps that are declared now.
func (w *walker) history(now tree.Hash) ([]View, error) {
	i, err := w.index().Read()
	views := []View{}
	for _, id := range slices.Backward(i.Runs) {
		run, err := w.read(id)
		if err != nil {
			return nil, err
		}
		if run == nil {
			continue
		}
		v := w.view(run, now)
		v.Step, v.Parallel, v.Since, v.Results = nil, nil, run.Updated, slices.Clone(run.Steps)
		for i, e := range v.Results {
			if _, declared := w.step(e.ID); !declared {
				v.Results[i].Message = "no longer declared."
			}
		}
		for at, step := range w.scoped(run.Only) {
			if !slices.ContainsFunc(run.Steps, func(e Entry) bool { return e.ID == step.ID }) {
				added := entryOf(step)
				added.Message = "never run: it was declared later."
				v.Results = slices.Insert(v.Results, min(at, len(v.Results)), added)
			}
		}
		views = append(views, v)
	}
	return views, err
}
