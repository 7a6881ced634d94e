package untested

import (
	"slices"
	"strings"
	"sync/atomic"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/workspace"
	"probe/results"
)

// Parser finds syntax errors: a changed file that no test loads can still break the app. The zero value
// is ready, and safe for concurrent use.
type Parser struct {
	// clean identifies the last files that were all found to parse.
	clean atomic.Pointer[tree.Hash]
}

// Check returns a problem for each of the files that does not parse. Views are left out.
func (p *Parser) Check(ws *workspace.Workspace, dispatcher dispatch.Dispatcher, job workspace.Job, files []string) ([]results.Problem, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.HasSuffix(file, ".blade.php") })
	key := tree.Sum(string(ws.HashOf(files...)), ws.Settings.Caller.PHP)
	if last := p.clean.Load(); len(files) == 0 || (last != nil && *last == key) {
		return nil, nil
	}
	answer, err := dispatch.Ask[task.Parsed](dispatcher, task.KindParse, task.Parse{Setup: ws.Setup(job), Files: files})
	if err == nil && len(answer.Problems) == 0 {
		p.clean.Store(&key)
	}
	return answer.Problems, err
}

// FilesOf lists the files that have these problems.
func FilesOf(problems []results.Problem) (files []string) {
	for _, problem := range problems {
		files = append(files, problem.File)
	}
	return files
}
