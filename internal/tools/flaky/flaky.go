// Package flaky lists the tests that have both passed and failed on the same inputs, and the quarantine.
package flaky

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"probe/internal/suite/notice"
	"probe/internal/suite/outcomes"
	"probe/internal/suite/quarantine"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
	"probe/results"
)

// maxListed cuts the list of tests.
const maxListed = 100

// Input is the arguments of flaky.
type Input struct{}

// Value is the value of its result.
type Value struct {
	// Tests has those that fail most often first. Total also counts those that it leaves out.
	Tests      []Test             `json:"tests"`
	Total      int                `json:"total"`
	Quarantine []quarantine.Entry `json:"quarantine,omitempty"`
	Notice     string             `json:"notice,omitempty"`
}

// Test is a flaky one.
type Test struct {
	// Test is its title, as a quarantine's entry needs it.
	Test string `json:"test"`
	File string `json:"file"`
	// Failures counts its flakes in its last Tries, and Rate is that share as a percentage.
	Failures    int       `json:"failures"`
	Tries       int       `json:"tries"`
	Rate        float64   `json:"rate"`
	LastFailed  time.Time `json:"last_failed"`
	Quarantined bool      `json:"quarantined,omitempty"`
}

// Run answers one call. It runs no test.
func Run(_ context.Context, call *tool.Call, _ Input) (results.Result, error) {
	now := time.Now()
	list, err := quarantine.Read(call.Project.Root, now)
	if err != nil {
		return results.Result{}, err
	}
	var notices notice.List
	history, err := outcomes.NewStore(call.Project, call.Config, notices.Add).Read()
	if err != nil {
		return results.Result{}, err
	}
	// The cache may also know the files of other branches.
	maps.DeleteFunc(history.Files, func(file string, _ *outcomes.File) bool { return !workspace.Exists(call.Project, file) })
	files := slices.Collect(maps.Keys(history.Files))
	list, namesakes, flakes := list.Among(files), results.NamesakesIn(map[string][]string{"": files}), history.Flakes(now)

	value := Value{Tests: []Test{}, Total: len(flakes), Quarantine: list.Entries(), Notice: notices.String()}
	for _, flake := range flakes[:min(len(flakes), maxListed)] {
		test := results.Test{File: flake.File, ID: flake.ID, Class: flake.Class, Name: flake.Name}
		title := test.ShortTitle()
		if namesakes[flake.File] {
			title = test.FullTitle()
		}
		value.Tests = append(value.Tests, Test{
			Test: results.Printed(title), File: flake.File, Failures: flake.Failures, Tries: flake.Tries, Rate: math.Round(flake.Rate()*1000) / 10,
			LastFailed: flake.FailedAt, Quarantined: list.Of(test) != nil,
		})
	}
	return results.Result{Status: results.Passed, Value: value}, nil
}
