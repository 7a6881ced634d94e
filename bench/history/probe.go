package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// A subject is Probe at work in a clone. One daemon answers every call.
type subject struct {
	harness.Probe
	junit string
	// seconds has the time of each test file's tests when it last ran.
	seconds map[string]float64
}

// A call is what one run_affected did.
type call struct {
	took time.Duration
	// ran and reused count test files.
	ran, reused int
	// timeShare is the part of the suite's time that is in the files that ran.
	timeShare float64
	// red has the test files that failed.
	red    map[string]bool
	passed bool
	// broken, unless empty, is why the call has no verdict on the test files, as when the app does not boot.
	broken string
}

func (s *subject) runAffected(ctx context.Context) (call, error) {
	began := time.Now()
	output, exit := harness.Run(ctx, s.Dir, s.Env, s.Binary, "run_affected", "--json", fmt.Sprintf("--runners=%d", processes), "--junit="+s.junit)
	took := time.Since(began)
	var result struct {
		Status   string
		Failures []struct{ Message string }
		Value    struct{ Files, Reused int }
	}
	if ctx.Err() != nil || json.Unmarshal(output, &result) != nil {
		return call{}, cmp.Or(ctx.Err(), exit, fmt.Errorf("run_affected gave no result: %q", harness.Tail(output)))
	}
	c := call{took: took, ran: result.Value.Files, reused: result.Value.Reused, passed: result.Status == "passed"}
	if c.ran+c.reused == 0 || !c.passed && result.Status != "failed" {
		c.broken = fmt.Sprint(result.Status, result.Failures)
	}
	if c.broken != "" || c.ran == 0 {
		return c, nil
	}
	data, err := os.ReadFile(s.junit)
	if err != nil {
		return call{}, err
	}
	report, err := plain.ParseJUnit(data)
	report = report.Within(s.Dir)
	c.red, c.timeShare = redFiles(report), s.shareOf(report.Seconds())
	return c, err
}

// shareOf notes the times of the files that have just run, and gives their part of the whole.
func (s *subject) shareOf(ran map[string]float64) float64 {
	maps.DeleteFunc(s.seconds, func(file string, _ float64) bool {
		_, err := os.Stat(filepath.Join(s.Dir, file))
		return err != nil
	})
	maps.Copy(s.seconds, ran)
	return sum(ran) / cmp.Or(sum(s.seconds), 1)
}

func sum(seconds map[string]float64) (total float64) {
	for _, own := range seconds {
		total += own
	}
	return total
}

func redFiles(report plain.Report) map[string]bool {
	red := map[string]bool{}
	for _, test := range report {
		if test.Outcome == plain.Red {
			red[test.File] = true
		}
	}
	return red
}
