package pipeline

import (
	"cmp"
	"context"
	"slices"

	"probe/internal/fault"
	"probe/internal/tool"
	"probe/internal/tree"
	"probe/results"
)

// Listing is a pipeline as `pipeline list` shows it.
type Listing struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose,omitempty"`
	// Only has the tags that --only accepts.
	Only  []string `json:"only"`
	Steps []Step   `json:"steps"`
	// Runs are the page's alone.
	Runs []View `json:"runs,omitempty"`
}

// Listed is the value of a result of `pipeline list`.
type Listed struct {
	Pipelines []Listing `json:"pipelines"`
}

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

func (p Pipeline) listing() Listing {
	listing := Listing{Name: p.Name, Purpose: p.Purpose, Only: p.tags(), Steps: []Step{}}
	for _, step := range p.Steps {
		listing.Steps = append(listing.Steps, step.Shown())
	}
	return listing
}

// List reads no run. A step that would never run makes it an error, beside the listing.
func (s Service) List(_ context.Context, call *tool.Call, _ struct{}) (results.Result, error) {
	pipelines, err := s.declared(call)
	if err != nil {
		return results.Result{}, err
	}
	result, value := results.Result{Status: results.Passed}, Listed{}
	for _, p := range pipelines {
		value.Pipelines = append(value.Pipelines, p.listing())
		for _, stray := range p.strays("") {
			result.Status, result.Failures = results.Error, append(result.Failures, results.Failure{ID: "config", Message: stray})
		}
	}
	result.Value = value
	return result, nil
}

// History passes for every answer that it can give, so that it cannot be taken for a gate.
func (s Service) History(ctx context.Context, call *tool.Call, in HistoryInput) (results.Result, error) {
	w, err := s.walker(ctx, call, in.Pipeline)
	if err != nil {
		return results.Result{}, err
	}
	limit := *cmp.Or(in.Limit, new(mostRuns))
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
		if views = slices.DeleteFunc(views, func(v View) bool { return v.Run != in.Run }); len(views) == 0 {
			return results.Result{}, fault.New("no_run", "%s has no run %q. Probe keeps its last %d.", w.Name, in.Run, mostRuns)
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

// Board is every pipeline with its runs, for the page.
func (s Service) Board(ctx context.Context, call *tool.Call) (listings []Listing, err error) {
	if call.Config.Pipelines == nil {
		return nil, nil
	}
	pipelines, err := s.declared(call)
	if err != nil {
		return nil, err
	}
	now, err := s.walkerOf(ctx, call, pipelines[0]).now()
	for i := 0; i < len(pipelines) && err == nil; i++ {
		listings = append(listings, pipelines[i].listing())
		listings[i].Runs, err = s.walkerOf(ctx, call, pipelines[i]).history(now.Tree)
		for _, v := range listings[i].Runs {
			for at := range v.Results {
				v.Results[at].Tests = nil
			}
		}
	}
	return listings, err
}
