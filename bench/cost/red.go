package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

const redTarget = 0.8

// failingHook makes each test of a class fail once it has done its work.
const failingHook = "protected function assertPostConditions(): void { throw new \\RuntimeException('Broken on purpose.'); }\n"

// redSuite times a warm daemon on a copy of the shop in which every test fails.
func (b bench) redSuite(ctx context.Context) (rows []row, err error) {
	root := filepath.Join(b.scratch, "shop")
	if err := harness.CopyApp(ctx, b.shop, root); err != nil {
		return nil, err
	}
	if err := breakTests(filepath.Join(root, "tests")); err != nil {
		return nil, err
	}
	project := plain.Project{Root: root, PHP: b.php, Env: harness.Environ(), Scratch: b.scratch}
	suite, err := project.Single().Run(ctx)
	want := countsOf(suite)
	// A skipped test does not get as far as the hook.
	if want.Failed == 0 || 10*want.Failed < 9*want.Ran {
		return nil, errors.Join(fmt.Errorf("only %d of %d tests fail", want.Failed, want.Ran), err)
	}
	parallel := project.Parallel(runners, suite.Seconds)
	baseline := func() (time.Duration, error) {
		began := time.Now()
		report, err := parallel.Run(ctx)
		if countsOf(report) != want {
			return 0, errors.Join(fmt.Errorf("%s gave %+v, and one process %+v", parallel.Name, countsOf(report), want), err)
		}
		return time.Since(began), nil
	}

	probe := b.probeIn(root)
	defer func() { err = errors.Join(err, probe.Stop()) }()
	for _, call := range []struct {
		name   string
		flags  []string
		target float64
	}{{"--all", []string{"--all"}, redTarget}, {"no flags", nil, 0}} {
		r, err := b.compare(baseline, func() (time.Duration, error) {
			began := time.Now()
			// A red run exits with 1, so the counts say whether it worked.
			output, _ := harness.Run(ctx, root, probe.Env, probe.Binary, probeArgs(call.flags...)...)
			return time.Since(began), checkCounts(output, want)
		})
		if err != nil {
			return nil, err
		}
		r.work, r.target, r.remark = fmt.Sprintf("%d failures, warm, %s (wall time)", want.Failed, call.name), call.target, "against "+parallel.Name
		rows = append(rows, r)
	}
	return rows, nil
}

// breakTests adds the hook to the last class of each test file.
func breakTests(folder string) error {
	return filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "Test.php") {
			return err
		}
		text, err := os.ReadFile(path)
		end := bytes.LastIndexByte(text, '}')
		if err != nil || end < 0 {
			return err
		}
		return os.WriteFile(path, slices.Insert(text, end, []byte(failingHook)...), 0o600)
	})
}

func countsOf(report plain.Report) counts {
	total := counts{Ran: len(report)}
	for _, test := range report {
		if test.Outcome == plain.Red {
			total.Failed++
		}
	}
	return total
}
