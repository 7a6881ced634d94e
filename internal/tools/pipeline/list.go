package pipeline

import (
	"context"

	"probe/internal/base/fault"
	"probe/internal/tool"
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

func (p Pipeline) listing() Listing {
	listing := Listing{Name: p.Name, Purpose: p.Purpose, Only: p.tags(), Steps: []Step{}}
	for _, step := range p.Steps {
		listing.Steps = append(listing.Steps, step.shown())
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
		for _, unreachable := range p.unreachableSteps("") {
			result.Status, result.Failures = results.Error, append(result.Failures, results.Failure{ID: string(fault.Config), Message: unreachable})
		}
	}
	result.Value = value
	return result, nil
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
