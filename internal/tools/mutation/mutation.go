// Package mutation is mutate_check and survey: it runs mutants on the runners, and says which the tests do not notice.
//
// A mutant lives only in its fork. None is run, and none is counted, unless every test file that
// loads its file passes on the unmutated text, loaded in the same way.
package mutation

import (
	"context"
	"os"
	"slices"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/internal/tools/mutation/mutant"
	"probe/internal/tools/mutation/survey"
	"probe/results"
)

const (
	maxFileSize = bounded.MiB
	maxListed   = 20
)

// Value is what the values of both tools have.
type Value struct {
	survey.Counts
	// Reused counts the mutants whose earlier outcome still holds.
	Reused int    `json:"reused"`
	Notice string `json:"notice,omitempty"`
}

// Service runs one project's mutants.
type Service struct{ Suite *suite.Service }

// afterSuite first runs what is not known to be green, which also records what each test reaches.
func (s Service) afterSuite(ctx context.Context, call *tool.Call, in suite.Input, mutate func(*campaign) (results.Result, error)) (results.Result, error) {
	inner := *call
	inner.RunID = lastrun.NewID()
	result, err := s.Suite.Run(ctx, &inner, in)
	result.Value = nil
	if err != nil || (result.Status != results.Passed && result.Status != results.Failed) {
		return result, err
	}
	request, err := s.Suite.Resolve(call, in)
	if err != nil {
		return results.Result{}, err
	}
	isRed, opens := result.Status == results.Failed, false
	result, err = s.Suite.Open(ctx, call, request, func(opened *suite.Opened) (results.Result, error) {
		opens = true
		c := &campaign{suite: newOpenSuite(ctx, opened), call: call, suiteIsRed: isRed, quarantine: request.Quarantine.Among(opened.Catalog.Paths())}
		result, err := mutate(c)
		if c.red != nil {
			return redSuite(err.Error(), c.red), nil
		}
		return result, err
	})
	if err == nil && !opens && result.Status == results.Failed {
		return redSuite("The suite fails before any test, so no kill would mean anything. Fix it first.", result.Failures), nil
	}
	return result, err
}

func redSuite(message string, failures []results.Failure) results.Result {
	return results.Result{Status: results.Error, Failures: slices.Insert(failures, 0, results.Failure{ID: string(fault.RedSuite), Message: message})}
}

// load reads a file that is to be mutated.
func load(p project.Project, file string) (*mutant.File, error) {
	info, err := os.Stat(p.Path(file))
	switch {
	case err != nil:
		return nil, fault.New(fault.Usage, "%s does not exist. Name a PHP file of the project.", file)
	case !info.Mode().IsRegular() || !strings.HasSuffix(file, ".php") || strings.HasSuffix(file, ".blade.php"):
		return nil, fault.New(fault.Usage, "%s is not a PHP source file. Name one; for a folder, use `probe survey --paths`.", file)
	}
	text, err := maxFileSize.ReadFile(p.Path(file))
	if err != nil {
		return nil, fault.New(fault.Usage, "%s is not mutated, because it cannot be read: %v. Leave it out, or add it to mutate.exclude.", file, err)
	}
	parsed, err := mutant.Parse(file, text)
	if err != nil {
		return nil, fault.New(fault.Usage, "%s does not parse: %v. Fix it first.", file, err)
	}
	return parsed, nil
}
