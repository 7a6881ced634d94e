package executor

import (
	"encoding/json"
	"fmt"

	"probe/internal/command"
	"probe/internal/input"
	"probe/internal/project"
	"probe/internal/task"
)

// boot describes PHP, and boots the app as a test would.
func (j job) boot(request task.BootQuery) error {
	j.places = j.placesOf(request.Vendor)
	madeOf, err := j.worker.MadeOf(j.ctx, j.spec(request.Setup))
	if err != nil {
		return err
	}
	t, err := j.confinedBoot(request)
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

// mostCommands ends the tries of a boot whose command lines differ each time.
const mostCommands = 12

// confinedBoot boots the app, which may start only the commands that it is given. If it is refused one that changes nothing, it boots again with that.
func (j job) confinedBoot(request task.BootQuery) (*transcript, error) {
	for tries := 1; ; tries++ {
		t, err := j.fork(phpJob{Setup: request.Setup, Task: task.KindBoot, Way: request.Way, Keys: request.Keys, MayRun: j.harmless}, nil)
		if err != nil {
			return nil, err
		}
		var refused struct{ Command string }
		if tries > mostCommands || json.Unmarshal(t.answer, &refused) != nil || !command.Parse(refused.Command).ChangesNothing() {
			return t, nil
		}
		j.harmless = append(j.harmless[max(0, len(j.harmless)-mostCommands):], refused.Command)
	}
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
