// Package boot is the job that describes PHP, and boots the app under the recorder as a test would.
// What the boot produces is the reference against which records of config, routes and listeners are checked.
package boot

import (
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/observed"
)

// request has the fields of a task.BootQuery.
type request struct {
	fork.Header
	Way       string           `json:"way,omitempty"`
	Keys      []input.Key      `json:"keys,omitempty"`
	Migration *input.Migration `json:"migration,omitempty"`
}

// Executor does one slot's boots.
type Executor struct {
	reader *observed.Reader
}

// NewExecutor returns one that makes its observations with the slot's reader.
func NewExecutor(reader *observed.Reader) *Executor { return &Executor{reader: reader} }

// Run answers with one task.Boot. An app that does not boot is an answer, and no error.
func (e *Executor) Run(ctx context.Context, launcher fork.Launcher, job task.BootQuery, sink task.Sink) error {
	places := observed.PlacesOf(launcher, job.Vendor)
	madeOf, err := launcher.Worker.MadeOf(ctx, launcher.Spec(job.Setup))
	if err != nil {
		return err
	}
	t, err := launcher.Run(ctx, request{Header: launcher.Header(task.KindBoot, job.Setup), Way: job.Way, Keys: job.Keys, Migration: job.Migration}, fork.Listener{})
	// A migration that ends PHP, as dd() does, is for the tests to report.
	if err != nil && job.Migration != nil && fault.From(err).ID == fault.FrameworkConfig {
		return sink.Result(task.Boot{Failure: err.Error()})
	}
	if err != nil {
		return err
	}
	var answer task.Boot
	if t.Answer == nil {
		answer.Failure = t.WhyUnanswered()
	} else if err := json.Unmarshal(t.Answer, &answer); err != nil {
		return fmt.Errorf("read what the boot produced: %w", err)
	}
	nameFiles(&answer, places)

	recorded, _ := fork.Last[event.Observed](t)
	answer.MadeOf, answer.PHP = madeOf, phpFacts(recorded.Inputs)
	answer.Observed = e.reader.Read(t, places, job.Vendor).Inputs
	if answer.Observed != nil {
		answer.Asked = bootVariables(recorded.Inputs, answer.Observed)
	}
	// The coordinator cannot see a remote runner's variables and files.
	if launcher.Caller.Remote {
		answer.Variables = input.HashVariables(launcher.Caller.Env)
		answer.Own = e.ownFiles(answer.Observed, job.Vendor)
	}
	return sink.Result(answer)
}

// nameFiles replaces this machine's paths in an answer with their names in any checkout.
func nameFiles(answer *task.Boot, places observed.Places) {
	answer.ConfigFolder = places.Name(answer.ConfigFolder)
	for _, list := range [][]string{answer.Hidden, answer.Scripts} {
		for i, file := range list {
			list[i] = places.Name(file)
		}
	}
	steps := make(map[string][]string, len(answer.Steps))
	for file, scripts := range answer.Steps {
		name := places.Name(file)
		for _, script := range scripts {
			steps[name] = append(steps[name], places.Name(script))
		}
	}
	answer.Steps = steps
}

// phpFacts describes PHP, even where the boot has no observation. inputs is nil if PHP died.
func phpFacts(inputs *event.Inputs) map[input.Key]string {
	facts := map[input.Key]string{}
	if inputs == nil {
		return facts
	}
	for name, value := range inputs.PHP {
		facts[input.PHP.Of(name)] = value
	}
	return facts
}

// bootVariables lists the keys of the variables that the config and routes files read.
func bootVariables(inputs *event.Inputs, observation *task.Observed) (keys []input.Key) {
	for _, name := range inputs.BootVariables {
		keys = append(keys, input.Variable.Of(name))
	}
	for _, behind := range observation.ExtraKeysByBootFile {
		keys = append(keys, behind...)
	}
	return keys
}

// ownFiles has the present values of the files outside the packages that the boot read or wrote. observation may be nil.
func (e *Executor) ownFiles(observation *task.Observed, vendor string) map[input.Key]string {
	if observation == nil {
		return nil
	}
	own, disk := map[input.Key]string{}, e.reader.Disk()
	for key := range observation.Facts {
		kind, name := key.Kind, key.Name
		if (kind == input.File || kind == input.Exists || kind == input.Wrote) && !project.Under(name, vendor) {
			own[input.File.Of(name)] = disk.Value(input.File.Of(name), vendor)
			own[input.Exists.Of(name)] = disk.Value(input.Exists.Of(name), vendor)
		}
	}
	return own
}
