// Package discovery has the jobs that ask PHP what a project holds, and run no test: its test files,
// its routes and its syntax errors.
package discovery

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"probe/internal/protocol/task"
	"probe/internal/runner/executor/fork"
	"probe/results"
)

var redeclared = regexp.MustCompile(`Cannot redeclare|because the name is already in use`)

// filesRequest has the fields of a task.Discover.
type filesRequest struct {
	fork.Header
	Known []string `json:"known,omitempty"`
	Needs []string `json:"needs,omitempty"`
}

// TestFiles asks the framework for its test files. A file that ends the process as it loads is left
// out of the next try, so that one broken file does not hide the others.
func TestFiles(ctx context.Context, launcher fork.Launcher, job task.Discover, sink task.Sink) error {
	request := filesRequest{Header: launcher.Header(task.KindDiscover, job.Setup), Known: job.Known, Needs: job.Needs}
	deaths := map[string]results.Fault{}
	for {
		t, err := launcher.Run(ctx, request, fork.Listener{})
		if err != nil {
			return err
		}
		if t.Answer != nil {
			found, err := discovered(t, deaths)
			if err != nil {
				return err
			}
			return sink.Result(found)
		}
		file := t.At.File
		if _, again := deaths[file]; file == "" || again {
			t.BlameDeath()
			return sink.Result(task.Discovered{Problem: &t.Problems[len(t.Problems)-1]})
		}
		deaths[file] = t.Death()
		request.Known = append(request.Known, file)
		request.Needs = slices.DeleteFunc(request.Needs, func(need string) bool { return need == file })
	}
}

// discovered reads a fork's answer, and marks the files that failed in it or ended an earlier one.
func discovered(t *fork.Transcript, deaths map[string]results.Fault) (task.Discovered, error) {
	var found task.Discovered
	if err := json.Unmarshal(t.Answer, &found); err != nil {
		return found, fmt.Errorf("read the list of tests: %w", err)
	}
	for i := range found.Files {
		file := &found.Files[i]
		cause, died := deaths[file.Path]
		file.Broken = died || slices.ContainsFunc(t.Problems, func(p results.Problem) bool { return p.File == file.Path })
		if died && redeclared.MatchString(cause.Message) {
			file.Clash = &cause
		}
	}
	return found, nil
}
