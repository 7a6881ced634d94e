package executor

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"probe/internal/protocol/task"
	"probe/results"
)

var redeclared = regexp.MustCompile(`Cannot redeclare|because the name is already in use`)

// discover asks the runner for its test files. A file that ends the process as it loads is left
// out of the next try, so that one broken file does not hide the others.
func (j job) discover(request task.Discover) error {
	fatal := map[string]results.Fault{}
	for {
		t, err := j.fork(phpJob{Setup: request.Setup, Task: task.KindDiscover, Known: request.Known, Needs: request.Needs}, nil)
		if err != nil {
			return err
		}
		if t.answer != nil {
			return j.sendDiscovered(t, fatal)
		}
		if _, again := fatal[t.file]; t.file == "" || again {
			t.blameDeath()
			return j.sink.Result(task.Discovered{Problem: &t.problems[len(t.problems)-1]})
		}
		fatal[t.file] = t.death()
		request.Known = append(request.Known, t.file)
		request.Needs = slices.DeleteFunc(request.Needs, func(need string) bool { return need == t.file })
	}
}

func (j job) sendDiscovered(t *transcript, fatal map[string]results.Fault) error {
	var found task.Discovered
	if err := json.Unmarshal(t.answer, &found); err != nil {
		return fmt.Errorf("read the list of tests: %w", err)
	}
	for i := range found.Files {
		file := &found.Files[i]
		cause, died := fatal[file.Path]
		file.Broken = died || slices.ContainsFunc(t.problems, func(p results.Problem) bool { return p.File == file.Path })
		if died && redeclared.MatchString(cause.Message) {
			file.Clash = &cause
		}
	}
	return j.sink.Result(found)
}
