package lastrun

import (
	"path/filepath"
	"strconv"
	"testing"

	"probe/internal/base/fault"
	"probe/results"
)

func add(t *testing.T, runs Store, id string, status results.Status) {
	t.Helper()
	if err := runs.Add(Record{ID: id, Status: status}); err != nil {
		t.Fatal(err)
	}
}

func TestLastRun(t *testing.T) {
	runs := In(t.TempDir(), "")
	expect := func(id string, want results.Status) {
		t.Helper()
		if got, err := runs.Get(id); err != nil || got.Status != want {
			t.Errorf("Get(%q) = %+v, %v, want %s", id, got, err, want)
		}
	}
	expect("", results.Passed)
	red := NewID()
	add(t, runs, red, results.Failed)
	expect("", results.Failed)
	add(t, runs, NewID(), results.Error)
	expect("", results.Error)
	add(t, runs, NewID(), results.Passed)
	expect("", results.Passed)
	expect(red, results.Failed)
}

func TestThrowawayRunsOfASessionHideNoRunOfTheProject(t *testing.T) {
	home := t.TempDir()
	add(t, In(home, ""), "red", results.Failed)
	session := In(home, "session")
	for i, step := range []struct {
		status results.Status
		last   string
	}{{results.Passed, "red"}, {results.Failed, "1"}, {results.Passed, "red"}} {
		if err := session.Add(Record{ID: strconv.Itoa(i), Status: step.status, Throwaway: true}); err != nil {
			t.Fatal(err)
		}
		if got, err := session.Get(""); err != nil || got.ID != step.last {
			t.Errorf("after step %d the last run is %+v, %v, want %s", i, got, err, step.last)
		}
	}
}

func TestOnlyTheNewestRunsAreKept(t *testing.T) {
	runs := In(t.TempDir(), "")
	for i := range maxKept + 2 {
		add(t, runs, strconv.Itoa(i), results.Failed)
	}
	add(t, runs, "green", results.Passed)
	if files, err := filepath.Glob(filepath.Join(runs.dir, "run-*")); err != nil || len(files) != maxKept {
		t.Errorf("%d records, %v, want %d", len(files), err, maxKept)
	}
	if got, err := runs.Get("2"); err != nil || got.ID != "2" {
		t.Errorf("the oldest kept run: %+v, %v", got, err)
	}
	for _, id := range []string{"0", "1", "unknown", "x/../run-2"} {
		if _, err := runs.Get(id); err == nil || fault.From(err).ID != fault.NoRun {
			t.Errorf("Get(%q): %v", id, err)
		}
	}
}
