package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"probe/bench/internal/harness"
	"probe/bench/internal/plain"
)

// The targets for the first call in a new checkout.
const (
	minReusedShare = 0.95
	minSooner      = 10.0
)

// madeByRuns matches the ignored files that nobody copies to a new checkout.
var madeByRuns = regexp.MustCompile(`^(storage/(framework|logs)/|bootstrap/cache/|\.phpunit\.)`)

// A checkoutRow is what new checkouts of one app gain from a run in another.
type checkoutRow struct {
	name            string
	worktree, clone firstCalls
}

// firstCalls is the first call in each of several new checkouts.
type firstCalls struct {
	match
	// reused is the lowest share of the test files that any reused, and selected what that one ran.
	reused   float64
	selected []string
}

// An origin is the copy of an app in which the suite is recorded.
type origin struct {
	options
	root, scratch string
	// ignored has what a checkout needs besides the repository, such as vendor/ and .env.
	ignored []string
	say     func(string)
}

func measureCheckouts(ctx context.Context, o options, original string, progress io.Writer) (_ checkoutRow, err error) {
	r := checkoutRow{name: filepath.Base(original)}
	scratch, err := harness.NewScratch("probe-bench-")
	if err != nil {
		return checkoutRow{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	app := origin{options: o, root: filepath.Join(scratch, "app"), scratch: scratch}
	app.say = func(text string) { _, _ = fmt.Fprintf(progress, "%s: %s\n", r.name, text) }
	if err := app.copyFrom(ctx, original); err != nil {
		return checkoutRow{}, err
	}
	store, err := startStore(ctx, o.probe, scratch)
	if err != nil {
		return checkoutRow{}, err
	}
	defer store.stop()

	writer := app.probeIn(app.root, store.writer...)
	first := &side{Runner: writer.runner()}
	if err := errors.Join(first.run(ctx, app.say), writer.Close()); err != nil {
		return checkoutRow{}, err
	}
	for round := range max(1, o.rounds) {
		worktree, clone := fmt.Sprintf("%s/worktree-%d", scratch, round), fmt.Sprintf("%s/clone-%d", scratch, round)
		if err := app.timeFirstCall(ctx, &r.worktree, app.probeIn(worktree), "worktree", "add", "--detach", worktree); err != nil {
			return checkoutRow{}, err
		}
		// With PROBE_HOME the clone has nothing from this machine's other checkouts, as on a colleague's.
		reader := slices.Concat(store.reader, []string{"PROBE_HOME=" + clone + "-home"})
		if err := app.timeFirstCall(ctx, &r.clone, app.probeIn(clone, reader...), "clone", app.root, clone); err != nil {
			return checkoutRow{}, err
		}
	}

	// This comes last, since it changes the app's own SQLite file. Its first run warms it up.
	project := plain.Project{Root: app.root, PHP: o.php, Env: harness.EnvironWithoutSettings(), Scratch: scratch}
	runner := &side{Runner: project.Parallel(processes, first.reports[0].Seconds)}
	for range 1 + o.rounds {
		if err := runner.run(ctx, app.say); err != nil {
			return checkoutRow{}, err
		}
	}
	r.worktree.runner = runner.times[min(1, o.rounds):]
	r.clone.runner = r.worktree.runner
	return r, nil
}

// copyFrom makes the copy a repository with all its files committed. One that it already is keeps its history, for the tests that ask git.
func (app *origin) copyFrom(ctx context.Context, original string) error {
	if err := harness.CopyApp(ctx, original, app.root); err != nil {
		return err
	}
	// A linked worktree's .git is a file that leads to the original's repository.
	if info, err := os.Lstat(filepath.Join(app.root, ".git")); err == nil && !info.IsDir() {
		if err := os.Remove(filepath.Join(app.root, ".git")); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		// A team's clones have one remote, which a test may ask git for.
		{"init"}, {"config", "remote.origin.url", app.root}, {"add", "--all"},
		{"-c", "user.name=Bench", "-c", "user.email=bench@example.test", "commit", "--allow-empty", "--no-verify", "--message=Measure"},
	} {
		if _, err := harness.Git(ctx, app.root, args...); err != nil {
			return err
		}
	}
	listed, err := harness.Git(ctx, app.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	app.ignored = slices.DeleteFunc(strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 }), madeByRuns.MatchString)
	return err
}

func (app *origin) probeIn(dir string, variables ...string) subject {
	env := harness.EnvironWithoutSettings(append([]string{"PROBE_PHP=" + app.php}, variables...)...)
	return subject{harness.Probe{Binary: app.probe, Dir: dir, Env: env}, app.scratch}
}

// timeFirstCall has git make the checkout, gives it the ignored files, and times a call that has no daemon yet. A red run is a result.
func (app *origin) timeFirstCall(ctx context.Context, calls *firstCalls, probe subject, gitArgs ...string) (err error) {
	if _, err := harness.Git(ctx, app.root, gitArgs...); err != nil {
		return err
	}
	if err := app.copyIgnored(ctx, probe.Dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Close(), os.RemoveAll(probe.Dir)) }()

	start := time.Now()
	output, exit := harness.Run(ctx, probe.Dir, probe.Env, probe.Binary, "run_affected", fmt.Sprintf("--runners=%d", processes))
	elapsed := time.Since(start)
	var result struct {
		Value struct {
			Files, Reused int
			Selected      []string
		}
	}
	err = json.Unmarshal(output, &result)
	value := result.Value
	if err != nil || value.Files+value.Reused == 0 {
		return cmp.Or(exit, err, fmt.Errorf("the call found no tests: %s", harness.Tail(output)))
	}
	if share := float64(value.Reused) / float64(value.Files+value.Reused); len(calls.probe) == 0 || share < calls.reused {
		calls.reused, calls.selected = share, value.Selected
	}
	calls.probe = append(calls.probe, elapsed)
	app.say(fmt.Sprintf("git %s: %d files reused and %d run in %.2f s", gitArgs[0], value.Reused, value.Files, elapsed.Seconds()))
	return nil
}

func (app *origin) copyIgnored(ctx context.Context, checkout string) error {
	for _, name := range app.ignored {
		into := filepath.Dir(filepath.Join(checkout, name))
		if err := os.MkdirAll(into, 0o755); err != nil {
			return err
		}
		if _, err := harness.Run(ctx, app.root, harness.Environ(), "cp", "-RPp", filepath.Clean(name), into); err != nil {
			return err
		}
	}
	return harness.Detach(app.root, checkout)
}

func (c firstCalls) cells() []string {
	return []string{judged(fmt.Sprintf("%.1f%%", 100*c.reused), c.reused >= minReusedShare), judged(c.cell(), c.ratio() >= minSooner)}
}

// reportCheckouts prints their table, and returns harness.ErrMissed when any cell fell short.
func reportCheckouts(out io.Writer, rows []checkoutRow) error {
	lines, notes := [][]string{{"app", "a new worktree reuses", "and is sooner", "a fresh clone reuses", "and is sooner"}}, ""
	for _, r := range rows {
		lines = append(lines, slices.Concat([]string{r.name}, r.worktree.cells(), r.clone.cells()))
		if len(r.worktree.selected) > 0 {
			notes += fmt.Sprintf("%s: a new worktree runs %s\n", r.name, someOf(r.worktree.selected))
		}
		if len(r.clone.selected) > 0 {
			notes += fmt.Sprintf("%s: a fresh clone runs %s\n", r.name, someOf(r.clone.selected))
		}
	}
	share, sooner := fmt.Sprintf(">= %.0f%%", 100*minReusedShare), fmt.Sprintf(">= %.0fx", minSooner)
	figures := table(append(lines, []string{"target", share, sooner, share, sooner}))
	_, err := fmt.Fprintf(out, "\n%s%s", figures, notes)
	if err == nil && strings.Contains(figures, missed) {
		return harness.ErrMissed
	}
	return err
}
