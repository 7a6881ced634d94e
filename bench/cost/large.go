package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"probe/bench/internal/harness"
)

// maxCost is the most that Probe may take of plain PHPUnit's CPU time.
const maxCost = 1.5

//go:embed testdata
var fixtures embed.FS

// A largeSuite is one test file, and the variables that size it.
type largeSuite struct {
	work, file string
	variables  []string
	want       counts
}

// usage is what a program and the processes that it waited for have used. megabytes is that of the largest.
type usage struct {
	cpu       time.Duration
	megabytes int64
	failed    bool
}

// largeSuites compares CPU time. Probe runs with no daemon, so that all its processes count.
func (b bench) largeSuites(ctx context.Context) (rows []row, err error) {
	sets := fmt.Sprint("BENCH_DATA_SETS=", b.dataSets)
	for i, suite := range []largeSuite{
		{fmt.Sprintf("%d data sets", b.dataSets), "DataSetsTest.php", []string{sets}, counts{Ran: b.dataSets}},
		{"the same with one red", "DataSetsTest.php", []string{sets, fmt.Sprint("BENCH_RED_SET=", b.dataSets)}, counts{Ran: b.dataSets, Failed: 1}},
		{fmt.Sprintf("a test that prints %d MB", b.megabytes), "OutputTest.php", []string{fmt.Sprint("BENCH_MEGABYTES=", b.megabytes)}, counts{Ran: 1}},
	} {
		r, err := b.measureLarge(ctx, filepath.Join(b.scratch, fmt.Sprint("large", i)), suite)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", suite.work, err)
		}
		rows = append(rows, r)
	}
	return rows, nil
}

func (b bench) measureLarge(ctx context.Context, root string, suite largeSuite) (row, error) {
	if err := b.makeProject(ctx, root, suite.file); err != nil {
		return row{}, err
	}
	probe := b.probeIn(root, suite.variables...)
	var plainUsed, probeUsed usage
	r, err := b.compare(func() (_ time.Duration, err error) {
		plainUsed, err = use(ctx, root, probe.Env, io.Discard, b.php, "vendor/bin/phpunit", "--do-not-cache-result")
		if err == nil && plainUsed.failed != (suite.want.Failed > 0) {
			err = errors.New("plain PHPUnit did not give the expected verdict")
		}
		return plainUsed.cpu, err
	}, func() (_ time.Duration, err error) {
		var output strings.Builder
		probeUsed, err = use(ctx, root, probe.Env, &output, probe.Binary, probeArgs("--all", "--no-daemon")...)
		return probeUsed.cpu, errors.Join(err, checkCounts([]byte(output.String()), suite.want))
	})
	r.work, r.target = suite.work+" (CPU time)", 1/maxCost
	r.remark = fmt.Sprintf("largest process %d MB, against PHPUnit's %d MB", probeUsed.megabytes, plainUsed.megabytes)
	return r, err
}

func (b bench) makeProject(ctx context.Context, root, test string) error {
	if _, err := harness.Run(ctx, b.vendors, nil, "cp", "-RPp", ".", root); err != nil {
		return err
	}
	for name, path := range map[string]string{"phpunit.xml": "phpunit.xml", test: "tests/" + test} {
		text, err := fixtures.ReadFile("testdata/" + name)
		if err != nil {
			return err
		}
		path = filepath.Join(root, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// use runs a program, whose exit code is no error.
func use(ctx context.Context, dir string, env []string, stdout io.Writer, program string, args ...string) (usage, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = dir, env, stdout
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return usage{}, err
	}
	used := usage{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), failed: err != nil}
	if system, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		used.megabytes = system.Maxrss >> 10
	}
	// macOS counts bytes, and Linux kilobytes.
	if runtime.GOOS == "darwin" {
		used.megabytes >>= 10
	}
	return used, ctx.Err()
}
