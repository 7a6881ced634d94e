package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// project is the app as its plain runners see it.
func (a *app) project() plain.Project {
	return plain.Project{Root: a.root, PHP: a.php, Env: harness.Environ(slices.Concat(a.env, a.phpEnv)...), Scratch: a.scratch}
}

// plain is the project's own runner in one process.
func (a *app) plain(args ...string) contender {
	return baseline(a.project().Single(args...))
}

func (a *app) runPlain(ctx context.Context, args ...string) (plain.Report, error) {
	return a.project().Single(args...).Run(ctx)
}

// parallel is the fastest way that the project has to run its suite without Probe.
func (a *app) parallel(ctx context.Context, suite plain.Report) contender {
	return baseline(a.project().Parallel(runners, func() map[string]float64 { return a.fileSeconds(ctx, suite) }))
}

func baseline(runner plain.Runner) contender {
	return contender{name: runner.Name, run: func(ctx context.Context) (int, error) {
		report, err := runner.Run(ctx)
		return len(report), err
	}}
}

// useFileCache makes the plain runners, and the workers that they start, keep compiled scripts in the returned folder.
func (a *app) useFileCache(further ...string) (string, error) {
	cache, settings := filepath.Join(a.scratch, "opcache"), filepath.Join(a.scratch, "ini")
	ini := fmt.Sprintf("opcache.enable_cli=1\nopcache.file_cache_only=1\nopcache.file_cache=%q\n%s\n", cache, strings.Join(further, "\n"))
	// An empty entry in the list stands for PHP's own folder.
	a.phpEnv = []string{"PHP_INI_SCAN_DIR=" + os.Getenv("PHP_INI_SCAN_DIR") + string(os.PathListSeparator) + settings}
	return cache, errors.Join(os.Mkdir(cache, 0o700), os.Mkdir(settings, 0o700), os.WriteFile(filepath.Join(settings, "opcache.ini"), []byte(ini), 0o600))
}

// fileSeconds corrects a run's durations for start-up costs. The first files of a run pay for loading
// the framework and migrating, which every share pays again, so a reversed run gives their own time.
func (a *app) fileSeconds(ctx context.Context, suite plain.Report) map[string]float64 {
	seconds := suite.Seconds()
	reversed, err := a.runPlain(ctx, "--order-by=reverse")
	if err != nil {
		return seconds // the suite depends on its order
	}
	for file, s := range reversed.Seconds() {
		seconds[file] = min(seconds[file], s)
	}
	return seconds
}
