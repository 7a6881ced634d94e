package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// A plainJob is one process of PHPUnit or Pest to run.
type plainJob struct {
	fault fault
	// files are the test files, or nil for the whole suite.
	files []string
	// bail stops at the first failure.
	bail bool
	// limit, unless 0, is the processor time after which the run is red. It ends a fault's endless loop.
	limit time.Duration
}

// A plainRun is what that process did.
type plainRun struct {
	Green bool
	Files map[string]fileResult // empty when the process died before its report
	Took  time.Duration
	// Used has the app's files that it read or wrote, if it had no fault.
	Used []string
}

type fileResult struct {
	Tests  int
	Failed bool `json:",omitempty"`
}

// run restores the copy, applies the fault and runs the tests.
func (c workCopy) run(ctx context.Context, job plainJob) (plainRun, error) {
	temp := c.root + "-tmp"
	if err := errors.Join(c.restore(), c.apply(job.fault), os.RemoveAll(temp), os.Mkdir(temp, 0o700)); err != nil {
		return plainRun{}, err
	}
	junit := filepath.Join(temp, "junit.xml")
	args := []string{
		// PHP on Linux counts processor time, so a busy machine does not trip the limit.
		"-d", fmt.Sprintf("max_execution_time=%.0f", job.limit.Seconds()), "-d", "memory_limit=2G", "-d", "opcache.enable_cli=0",
		// A fault may turn a path that the app deletes into any other.
		"-d", "open_basedir=" + strings.Join([]string{c.root + "/", temp + "/", os.DevNull, c.app.php}, ":"),
		plain.Project{Root: c.root}.Script(), "--log-junit=" + junit,
	}
	if job.bail {
		args = append(args, "--stop-on-failure", "--stop-on-error")
	}
	limited := ctx
	if job.limit > 0 {
		// A loop that sleeps uses no processor time.
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, 10*job.limit)
		defer cancel()
	}
	began := time.Now()
	_, err := harness.Run(limited, c.root, bareEnviron("TMPDIR="+temp), c.app.php, slices.Concat(args, job.files)...)
	if ctx.Err() != nil || limited.Err() == nil && !isVerdict(err) {
		return plainRun{}, cmp.Or(ctx.Err(), err)
	}
	report, _ := os.ReadFile(junit) // a fatal error leaves none, or an empty one
	result := plainRun{Files: resultsOf(report, c.root), Took: time.Since(began)}
	result.Green = err == nil && len(result.Files) > 0
	if len(job.fault.paths()) == 0 {
		result.Used = c.used()
	}
	return result, nil
}

// isVerdict is false of a process that did not start, or that was killed. A fault's endless recursion can crash PHP.
func isVerdict(err error) bool {
	var exit *exec.ExitError
	return err == nil || errors.As(err, &exit) && (exit.Exited() || strings.Contains(exit.String(), "segmentation fault"))
}

// resultsOf says nothing of any file if the report cannot be read.
func resultsOf(junit []byte, root string) map[string]fileResult {
	report, _ := plain.ParseJUnit(junit)
	results := map[string]fileResult{}
	for _, test := range report.Within(root) {
		results[test.File] = fileResult{Tests: results[test.File].Tests + 1, Failed: results[test.File].Failed || test.Outcome == plain.Red}
	}
	return results
}
