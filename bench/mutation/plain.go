package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"probe/bench/internal/harness"
	"probe/internal/protocol/task"
)

// likeliestFirst gives the baseline a good order: the tests named after the file, then unit tests.
func likeliestFirst(tests []string, file string) {
	rank := func(test string) int {
		return slices.Index([]bool{strings.HasPrefix(path.Base(test), strings.TrimSuffix(path.Base(file), ".php")), strings.Contains(test, "/Unit/"), true}, true)
	}
	slices.SortStableFunc(tests, func(a, b string) int { return rank(a) - rank(b) })
}

// plain runs a process for each mutant, with those arguments, and has a line for each outcome that is not Probe's.
func (b bench) plain(ctx context.Context, trials []trial, tests func(trial) []string) (took time.Duration, wrong []string, err error) {
	outcomes, errs := make([]string, len(trials)), make([]error, len(trials))
	var next atomic.Int64
	var group sync.WaitGroup
	began := time.Now()
	for number := range atOnce {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(trials); i = int(next.Add(1)) - 1 {
				outcomes[i], errs[i] = b.outcome(ctx, b.copy(number), trials[i], tests(trials[i]))
			}
		})
	}
	group.Wait()
	took = time.Since(began)
	for i, t := range trials {
		if outcomes[i] != t.outcome {
			wrong = append(wrong, fmt.Sprintf("%s: %s under Probe, %s under PHPUnit\n", t.Place, t.outcome, outcomes[i]))
		}
	}
	return took, wrong, errors.Join(errs...)
}

func (b bench) outcome(ctx context.Context, root string, t trial, tests []string) (outcome string, err error) {
	file := filepath.Join(root, t.File)
	if err := os.WriteFile(file, t.mutated, 0o644); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.WriteFile(file, t.original, 0o644)) }()
	args := []string{"-d", "max_execution_time=60", "-d", "memory_limit=1G", "vendor/bin/phpunit", "--do-not-cache-result"}
	output, err := harness.Run(ctx, root, harness.Environ(), b.php, append(args, tests...)...)
	switch exit := (*exec.ExitError)(nil); {
	case err == nil:
		return task.Survived, nil
	case ctx.Err() != nil || !errors.As(err, &exit):
		return "", err
	case strings.Contains(string(output)+err.Error(), "Maximum execution time"):
		return task.TimedOut, nil
	}
	return task.Killed, nil
}
