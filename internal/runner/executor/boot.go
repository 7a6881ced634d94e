package executor

import (
	"encoding/json"
	"fmt"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// boot describes PHP, and boots the app as a test would.
func (j job) boot(request task.BootQuery) error {
	j.places = j.placesOf(request.Vendor)
	madeOf, err := j.worker.MadeOf(j.ctx, j.spec(request.Setup))
	if err != nil {
		return err
	}
	t, err := j.fork(phpJob{Setup: request.Setup, Task: task.KindBoot, Way: request.Way, Keys: request.Keys}, nil)
	if err != nil {
		return err
	}
	var answer task.Boot
	if t.answer == nil {
		answer.Failure = t.whyUnanswered()
	} else if err := json.Unmarshal(t.answer, &answer); err != nil {
		return fmt.Errorf("read what the boot produced: %w", err)
	}
	answer.Trail, answer.MadeOf, answer.PHP = j.trailOf(t, request.Setup), madeOf, map[string]string{}
	if answer.Variables = j.variables(); t.raw != nil {
		for name, value := range t.raw.PHP {
			answer.PHP[input.PHP+name] = value
		}
	}
	if j.caller.Remote && answer.Trail != nil {
		answer.Own = j.ownFiles(answer.Trail, request.Vendor)
	}
	if answer.Trail != nil {
		answer.Asked = askedBehind(t.raw, answer.Trail)
	}
	answer.ConfigFolder = j.places.name(answer.ConfigFolder)
	for _, list := range [][]string{answer.Hidden, answer.Scripts} {
		for i, file := range list {
			list[i] = j.places.name(file)
		}
	}
	steps := make(map[string][]string, len(answer.Steps))
	for file, scripts := range answer.Steps {
		for _, script := range scripts {
			steps[j.places.name(file)] = append(steps[j.places.name(file)], j.places.name(script))
		}
	}
	answer.Steps = steps
	return j.sink.Result(answer)
}

// askedBehind lists the keys of the variables that the config and routes files read.
func askedBehind(raw *rawTrail, trail *task.Trail) (keys []string) {
	for _, name := range raw.VariablesBehind {
		keys = append(keys, input.Variable+name)
	}
	for _, behind := range trail.AlsoBehind {
		keys = append(keys, behind...)
	}
	return keys
}

func (j job) ownFiles(trail *task.Trail, vendor string) map[string]string {
	own := map[string]string{}
	for key := range trail.Facts {
		if kind, name := input.Split(key); (kind == input.File || kind == input.Exists || kind == input.Wrote) && !project.Under(name, vendor) {
			own[input.File+name], own[input.Exists+name] = j.disk.Value(input.File+name, vendor), j.disk.Value(input.Exists+name, vendor)
		}
	}
	return own
}
