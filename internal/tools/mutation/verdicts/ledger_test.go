package verdicts

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"probe/internal/base/fault"
)

const edited = `# Ours.
version: 1

verdicts:
  # Agreed in review.
  - id: m00000000000b
    file: app/A.php
    verdict: real-gap   # for now
    rationale: >
      Nothing checks
      the total.
    waived_until: "2030-01-31" # after the release

  # About C.
  - id: m00000000000d
    file: app/C.php
    verdict: equivalent
# The end.
`

func project(t *testing.T, text string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, File), []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return root
}

// inOrder lists the entries as the file has them.
func inOrder(root string) (entries []Entry, err error) {
	d, err := open(root)
	if err != nil {
		return nil, err
	}
	for _, entry := range d.entries {
		entries = append(entries, entry.Entry)
	}
	return entries, nil
}

func put(root string, entries ...Entry) (string, error) {
	err := Update(root, func(Ledger) ([]Entry, error) { return entries, nil })
	text, _ := os.ReadFile(filepath.Join(root, File))
	return string(text), err
}

func TestChangeTouchesOnlyItsOwnLines(t *testing.T) {
	want := `# Ours.
version: 1

verdicts:
  - id: m00000000000a
    file: app/A.php
    change: + to -
    verdict: low-value
  # Agreed in review.
  - id: m00000000000b
    file: app/A.php
    verdict: low-value # for now
    rationale: 'Only a log: line.'
    waived_until: "2030-01-31" # after the release
    judged: 2029-05-01
  - id: m00000000000c
    file: app/B.php
    verdict: real-gap
    rationale: |-
      Two
      # lines

  # About C.
  - id: m00000000000d
    file: app/C.php
    verdict: equivalent
# The end.
`
	for _, saved := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		root := project(t, saved(edited))
		got, err := put(root,
			Entry{ID: "m00000000000c", File: "app/B.php", Verdict: RealGap, Rationale: "Two\n# lines"},
			Entry{ID: "m00000000000b", File: "app/A.php", Verdict: LowValue, Rationale: "Only a log: line.", Judged: "2029-05-01", WaivedUntil: "2030-01-31"},
			Entry{ID: "m00000000000a", File: "app/A.php", Change: "+ to -", Verdict: LowValue},
		)
		if err != nil || got != saved(want) {
			t.Errorf("%v:\n%s", err, got)
		}
		if info, _ := os.Stat(filepath.Join(root, File)); info.Mode().Perm() != 0o640 {
			t.Errorf("the mode became %v", info.Mode())
		}
	}
}

func TestKeepingBothSidesOfAMergeLosesNothing(t *testing.T) {
	var want []Entry
	var files []string
	for _, id := range []string{"m00000000000e", "m00000000000f"} {
		entry := Entry{ID: id, File: "app/D.php", Verdict: LowValue, Rationale: "About " + id + ".", Judged: "2029-05-01"}
		root := project(t, edited)
		if _, err := put(root, entry); err != nil {
			t.Fatal(err)
		}
		want, files = append(want, entry), append(files, filepath.Join(root, File))
	}
	merged, err := exec.CommandContext(t.Context(), "git", "merge-file", "--stdout", "--union", files[0], filepath.Join(project(t, edited), File), files[1]).Output()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := inOrder(project(t, string(merged))); err != nil || !slices.Equal(got[2:], want) {
		t.Errorf("%v:\n%s", err, merged)
	}
}

func TestSpellingsReadAlikeAndCanBeAddedTo(t *testing.T) {
	want := Entry{ID: "m00000000000b", Verdict: RealGap, WaivedUntil: "2030-01-05"}
	for _, text := range []string{
		"verdicts:\n- id: m00000000000b\n  verdict: real-gap\n  waived_until: 2030-01-05 # kept",
		"---\nVersion: '1'\nVERDICTS:\n    -   ID: M00000000000B\n        Verdict: Real_Gap\n        Waived-Until: '2030-1-5' # kept\n...\n",
		"verdicts:\r\n  -\r\n    waived_until: 2030-01-05T00:00:00Z\r\n    # kept\r\n    id: m00000000000b\r\n    verdict: REAL GAP\r\n    rationale: ~\r\nversion: 1\r\n",
		"# kept\n{\"version\": 1, \"verdicts\": [{\"id\": \"m00000000000b\", \"verdict\": \"real-gap\", \"waived_until\": \"2030-01-05\"}]}",
		"verdicts:\n  - {id: m00000000000b, verdict: real-gap, waived_until: 2030-01-05} # kept\n",
	} {
		root := project(t, text)
		if got, err := inOrder(root); err != nil || !slices.Equal(got, []Entry{want}) {
			t.Errorf("%q reads as %+v, %v", text, got, err)
		}
		revised, added := want, Entry{ID: "m00000000000c", Verdict: LowValue, Rationale: "true", Code: "if ($a) { # 'b'"}
		revised.Verdict, revised.Rationale = Equivalent, "null"
		written, err := put(root, revised, added)
		if got, _ := inOrder(root); err != nil || !slices.Equal(got, []Entry{revised, added}) || !strings.Contains(written, "# kept") {
			t.Errorf("%q became %q, %v", text, written, err)
		}
	}
	for _, text := range []string{"", "# kept\n", "version: 1 # kept", "verdicts: [] # kept\n", "version: 1\nverdicts: null # kept\n", "{}"} {
		root := project(t, text)
		written, err := put(root, want)
		if got, _ := inOrder(root); err != nil || !slices.Equal(got, []Entry{want}) || strings.Contains(text, "#") != strings.Contains(written, "# kept") {
			t.Errorf("%q became %q, %v", text, written, err)
		}
	}
}

func TestFaultsGiveTheLineAndNothingIsWritten(t *testing.T) {
	for _, c := range []struct{ old, bad, want string }{
		{"  # About C.", "<<<<<<< HEAD", ":14: a merge left a conflict marker"},
		{"equivalent", "harmless", `:17: the verdict "harmless"`},
		{"2030-01-31", "2030-02-31", ":12: waived_until is"},
		{"waived_until", "waved_until", ":12: an entry has no key waved_until. Did you mean waived_until?"},
		{"m00000000000d", "m00000000000b", ":15: m00000000000b already has an entry on line 6"},
		{"    verdict: equivalent\n", "", ":15: the entry needs"},
		{"file: app/C.php", "Verdict: low-value", ":17: verdict is given twice"},
		{"file: app/C.php", "file: a: b", ":16: this, or"},
		{"file: app/C.php", "code: !($a)", ":16: code must be text"},
		{"    file: app/C.php", "\tfile: app/C.php", ":16: YAML is indented with spaces"},
		{"  - id: m00000000000b", "\t- id: m00000000000b", ":6: YAML is indented with spaces"},
		{"About C.", "caf\xe9", ":14: the file is not saved as UTF-8"},
		{"# The end.", "---\nverdicts:", ":18: --- starts"},
		{"version: 1", "version: 2\nnovel: true", " has format version 2"},
	} {
		text := strings.Replace(edited, c.old, c.bad, 1)
		written, err := put(project(t, text), Entry{ID: "m00000000000a", Verdict: LowValue})
		if err == nil || !strings.HasPrefix(fault.From(err).Message, File+c.want) || written != text {
			t.Errorf("%q: %v, want %s", c.bad, err, c.want)
		}
	}
}

func TestWaiverHoldsThroughItsLastDay(t *testing.T) {
	entry, last := Entry{WaivedUntil: "2030-01-31"}, time.Date(2030, 1, 31, 23, 59, 0, 0, time.UTC)
	if !entry.IsWaived(last) || entry.IsWaived(last.Add(time.Minute)) || (Entry{}).IsWaived(last) {
		t.Error("the waiver does not end with its day")
	}
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	root := t.TempDir()
	var writers sync.WaitGroup
	for n := range 16 {
		writers.Go(func() {
			if _, err := put(root, Entry{ID: fmt.Sprintf("m%012x", n), Verdict: LowValue}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got, err := inOrder(root); len(got) != 16 || !slices.IsSortedFunc(got, order) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLedgerDoesNotOutgrowItsLimit(t *testing.T) {
	d, err := parse([]byte(edited))
	if err != nil {
		t.Fatal(err)
	}
	d.lines = append(d.lines, strings.Repeat("#", int(maxFileSize)-len(edited)-1))
	if _, err := d.with([]Entry{{ID: "m00000000000a", Verdict: LowValue}}); err == nil || !strings.Contains(err.Error(), "the limit is 16 MiB") {
		t.Errorf("got %v", err)
	}
}

// FuzzEdit revises one entry and adds another. An edit may be refused, but not in a file that Probe wrote.
func FuzzEdit(f *testing.F) {
	f.Add(edited, "a: b")
	f.Add("", "Two\n  # lines")
	f.Add("\uFEFFversion: 1\r\nverdicts:\r\n- {id: m00000000000b, verdict: real-gap, rationale: &a x, code: *a} # kept\r\n...\r\n", "\t\u2028")
	f.Fuzz(func(t *testing.T, text, rationale string) {
		d, err := parse([]byte(text))
		if err != nil {
			if id := fault.From(err).ID; id != fault.Ledger && id != "version" {
				t.Fatalf("%q gave the error %s: %v", text, id, err)
			}
			return
		}
		// Verdicts come as JSON or YAML, which are UTF-8.
		rationale, _ = Normalise("rationale", strings.ToValidUTF8(rationale, "?"))
		entries := []Entry{{ID: "m00000000000b", Verdict: LowValue, Rationale: rationale}, {ID: "m00000000000c", Verdict: RealGap, Code: rationale}}
		want := d.ledger()
		want[entries[0].ID], want[entries[1].ID] = entries[0], entries[1]
		if written, err := d.with(entries); err == nil {
			if again, err := parse(written); err != nil || !maps.Equal(again.ledger(), want) {
				t.Fatalf("%q became %q: %v", text, written, err)
			}
		}
		var own []byte
		for _, entries := range [][]Entry{entries, {{ID: entries[0].ID, Verdict: Equivalent, Rationale: "Other words."}}, entries} {
			d, err = parse(own)
			if err == nil {
				own, err = d.with(entries)
			}
			if err != nil {
				t.Fatalf("the rationale %q cannot be written or revised: %v", rationale, err)
			}
		}
	})
}
