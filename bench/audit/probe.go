package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"probe/bench/internal/harness"
)

// The two ways to ask Probe for a selection.
const (
	byRecords = "records" // no flags, after a run that recorded everything
	byGraph   = "graph"   // --paths, with no records
)

// A subject is Probe at work in its own copy of the app. One daemon answers for every fault.
type subject struct {
	workCopy
	coord, by string
	// atRest has the test files that the clean app selects, such as those that fail.
	atRest []string
	// faulty is held while the copy has a fault.
	faulty sync.Mutex
}

// answer is the part of Probe's results that the audit reads.
type answer struct {
	Status   string
	Failures []struct{ ID, Message string }
	Value    struct {
		Selected []string
		Notice   string
	}
}

func (a answer) problem() string {
	text := a.Status
	for _, f := range a.Failures {
		text += fmt.Sprintf("; %s: %s", f.ID, f.Message)
	}
	return text
}

// prepare makes the installed copy what a developer has: committed and, for records, run under Probe. A tidy app must then select nothing.
func (s *subject) prepare(ctx context.Context, tidy bool) error {
	if _, err := harness.Run(ctx, s.root, bareEnviron(), s.app.php, "artisan", "package:discover"); err != nil {
		return err
	}
	for _, args := range []string{"init", "add --all", "-c user.name=audit -c user.email= commit --message=clean"} {
		if _, err := harness.Git(ctx, s.root, strings.Fields(args)...); err != nil {
			return err
		}
	}
	if s.by == byGraph {
		return nil
	}
	got, err := s.call(ctx, "run_affected")
	if err == nil && got.Status != "passed" && (tidy || got.Status != "failed") {
		err = errors.New(got.problem())
	}
	if err != nil {
		return fmt.Errorf("the recording run: %w", err)
	}
	if tidy {
		return s.checkAtRest(ctx, "straight after the recording run")
	}
	got, err = s.mustPass(ctx, "run_affected", "--dry-run")
	s.atRest = got.Value.Selected
	return err
}

// checkAtRest proves that a selection is owed to its fault: the clean app selects nothing that it did not at first.
func (s *subject) checkAtRest(ctx context.Context, when string) error {
	if s.by == byGraph {
		return nil
	}
	got, err := s.mustPass(ctx, "run_affected", "--dry-run")
	if selected := without(got.Value.Selected, s.atRest); err == nil && len(selected) > 0 {
		return fmt.Errorf("%w: %s, the clean app selects %d test files, such as %s. %s", harness.ErrMissed, when, len(selected), selected[0], got.Value.Notice)
	}
	return err
}

// selection applies the fault, asks what would run, and takes the fault back.
func (s *subject) selection(ctx context.Context, f fault) (answer, error) {
	s.faulty.Lock()
	defer s.faulty.Unlock()
	if err := s.apply(f); err != nil {
		return answer{}, err
	}
	args := []string{"run_affected", "--dry-run"}
	if s.by == byGraph {
		args = append(args, "--paths="+strings.Join(f.paths(), ","))
	}
	got, err := s.call(ctx, args...)
	return got, errors.Join(err, s.apply(f.inverse(s.app.sources)))
}

func (s *subject) stop() error {
	return harness.Probe{Binary: s.coord, Dir: s.root, Env: s.environ()}.Stop()
}

func (s *subject) mustPass(ctx context.Context, args ...string) (answer, error) {
	got, err := s.call(ctx, args...)
	if err == nil && got.Status != "passed" {
		err = fmt.Errorf("%s: %s", args[0], got.problem())
	}
	return got, err
}

// call returns an error only when Probe gave no result at all.
func (s *subject) call(ctx context.Context, args ...string) (answer, error) {
	output, err := harness.Run(ctx, s.root, s.environ(), s.coord, append(args, "--json")...)
	var got answer
	if ctx.Err() != nil || json.Unmarshal(output, &got) != nil || got.Status == "" {
		return answer{}, cmp.Or(ctx.Err(), err, fmt.Errorf("%s gave no result: %q", args[0], harness.Tail(output)))
	}
	return got, nil
}

func (s *subject) environ() []string {
	if s.by == byGraph {
		// A suite as small as the shop's would otherwise run whole.
		return bareEnviron("PROBE_PHP="+s.app.php, "PROBE_FULL_SUITE_UNDER_MS=0")
	}
	return bareEnviron("PROBE_PHP=" + s.app.php)
}

// commandLine has the environment in it, as records made under one do not hold under another.
func (s *subject) commandLine() string {
	var words []string
	for _, word := range append(s.environ(), s.coord) {
		words = append(words, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(words, " ") + " run_affected --dry-run"
}
