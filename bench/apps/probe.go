package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// A subject is Probe at work in the copy of an app. One daemon answers every call.
type subject struct {
	harness.Probe
	scratch string
}

// home is PROBE_HOME.
func (s subject) home() string { return filepath.Join(s.scratch, "home") }

// runner is run_affected with these flags. As with a plain runner, a red run is an error that comes with its report.
func (s subject) runner(flags ...string) plain.Runner { return s.heardBy(func([]byte) {}, flags...) }

// profiled is runner with --profile. For each run it adds the tests' own time, as if the processes had shared it evenly.
func (s subject) profiled(own *[]time.Duration, flags ...string) plain.Runner {
	return s.heardBy(func(output []byte) {
		var result struct {
			Value struct {
				Profile struct {
					TestsMS int64 `json:"tests_ms"`
				}
			}
		}
		if json.Unmarshal(output, &result) == nil {
			*own = append(*own, time.Duration(result.Value.Profile.TestsMS)*time.Millisecond/processes)
		}
	}, append(flags, "--profile")...)
}

// heardBy is a runner that also hands on each result.
func (s subject) heardBy(hear func(output []byte), flags ...string) plain.Runner {
	name := strings.Join(append([]string{"run_affected"}, flags...), " ")
	return plain.Runner{Name: name, Run: func(ctx context.Context) (plain.Report, error) {
		dir, err := os.MkdirTemp(s.scratch, "junit-")
		if err != nil {
			return nil, err
		}
		junit := filepath.Join(dir, "junit.xml")
		args := append([]string{"run_affected", fmt.Sprintf("--runners=%d", processes), "--junit=" + junit}, flags...)
		output, verdict := harness.Run(ctx, s.Dir, s.Env, s.Binary, args...)
		hear(output)
		data, err := os.ReadFile(junit)
		if err != nil {
			return nil, cmp.Or(verdict, err)
		}
		report, err := plain.ParseJUnit(data)
		return report, cmp.Or(verdict, err)
	}}
}

// selected is the test files that run_affected would run now.
func (s subject) selected(ctx context.Context, flags ...string) ([]string, error) {
	var value struct{ Selected []string }
	err := s.Ask(ctx, &value, append([]string{"run_affected", "--dry-run"}, flags...)...)
	return value.Selected, err
}

// retriedSkips is the test files that run_affected would run only to try a skipped test again.
func (s subject) retriedSkips(ctx context.Context) ([]string, error) {
	var value struct {
		RetriedSkips []string `json:"retried_skips"`
	}
	err := s.Ask(ctx, &value, "run_affected", "--dry-run")
	return value.RetriedSkips, err
}

// readers is the test files that were seen to read a file. It leaves out those that only might.
func (s subject) readers(ctx context.Context, path string) ([]string, error) {
	var value struct{ Tests []struct{ Path, How string } }
	err := s.Ask(ctx, &value, "explain", path)
	var readers []string
	for _, test := range value.Tests {
		if test.How == "loads or reads "+path {
			readers = append(readers, test.Path)
		}
	}
	return readers, err
}
