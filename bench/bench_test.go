package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"probe/bench/internal/harness"
)

func TestOnlyAGreenResultCounts(t *testing.T) {
	if ran, err := testsRun([]byte(`{"status":"passed","value":{"ran":7}}`)); err != nil || ran != 7 {
		t.Errorf("got %d, %v; want 7", ran, err)
	}
	for _, output := range []string{`{"status":"failed","value":{"ran":7}}`, `{}`, ``} {
		if _, err := testsRun([]byte(output)); err == nil {
			t.Errorf("accepted %q", output)
		}
	}
}

// scripted is a scenario of three tests whose sides log their turns as b and p.
func scripted(turns *string, probeRuns int) scenario {
	side := func(name string, tests int) contender {
		return contender{name: name, run: func(context.Context) (int, error) {
			*turns += name
			return tests, nil
		}}
	}
	return scenario{setUp: func(context.Context, *app) (match, error) {
		return match{tests: 3, baseline: side("b", 3), probe: side("p", probeRuns)}, nil
	}}
}

func TestMeasureAlternatesAndDropsWarmUps(t *testing.T) {
	var turns string
	o, err := measure(t.Context(), nil, scripted(&turns, 3), 2)
	if err != nil || turns != "bppbbppb" || len(o.baseline) != 2 || len(o.probe) != 2 {
		t.Errorf("got turns %q, timings %d and %d, error %v", turns, len(o.baseline), len(o.probe), err)
	}
}

func TestMeasurePreparesEveryRun(t *testing.T) {
	var turns string
	s := scenario{setUp: func(ctx context.Context, a *app) (match, error) {
		m, err := scripted(&turns, 3).setUp(ctx, a)
		m.before = func() error { turns += "-"; return nil }
		return m, err
	}}
	if _, err := measure(t.Context(), nil, s, 1); err != nil || turns != "-b-p-p-b-b-p" {
		t.Errorf("got turns %q, error %v", turns, err)
	}
}

func TestEachEditIsNewCodeInsideTheClass(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Cart.php")
	if err := os.WriteFile(path, []byte("class Cart { function a() {} }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	edit, err := harness.ClassEditor(path)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(edit(), edit())
	got, _ := os.ReadFile(path)
	if want := "class Cart { function a() {} \n    private const BENCH_EDIT = 2;\n}\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestMeasureRefusesARunThatLeftTestsOut(t *testing.T) {
	var turns string
	if _, err := measure(t.Context(), nil, scripted(&turns, 2), 1); err == nil || !strings.Contains(err.Error(), "ran 2 tests") {
		t.Errorf("got %v", err)
	}
}

func TestReportJudgesTheRatioOfMedians(t *testing.T) {
	const ms = time.Millisecond
	for target, want := range map[float64]error{2: nil, 2.1: harness.ErrMissed} {
		o := outcome{scenario: scenario{target: target}, baseline: timings{900 * ms, 190 * ms, 200 * ms}, probe: timings{110 * ms, 90 * ms}}
		var out strings.Builder
		if err := report(&out, "app", 3, []outcome{o}); !errors.Is(err, want) || !strings.Contains(out.String(), "2.00x") {
			t.Errorf("target %g: got %v, want %v\n%s", target, err, want, out.String())
		}
	}
}

func TestChooseScenarios(t *testing.T) {
	if chosen, err := chooseScenarios("file"); err != nil || len(chosen) != 1 || chosen[0].name != "file" {
		t.Errorf("got %v, %v", chosen, err)
	}
	if _, err := chooseScenarios("file,typo"); err == nil {
		t.Error("accepted an unknown scenario")
	}
}
