package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func add(b *Book, file string, at int64, branch string, inputs map[string]string) {
	var draft Book
	draft.Add(file, Record{Green: true, At: at, Branch: branch, Inputs: draft.Intern(inputs)})
	b.Merge(&draft, time.UnixMilli(at))
}

func revoke(b *Book, file string, at int64) {
	var draft Book
	draft.Add(file, Record{})
	b.Merge(&draft, time.UnixMilli(at))
}

func isGreen(b *Book, file string, now map[string]string) bool {
	_, holds := b.Judge(func(key, _ string) string { return now[key] }, Backdrop{}).Holding(file)
	return holds
}

func always(string) bool { return true }

func TestSetKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfDistinct(rapid.IntRange(0, 400), rapid.ID).Draw(t, "numbers")
		if got := slices.Collect(newSet(slices.Clone(numbers)).all()); !slices.Equal(got, slices.Sorted(slices.Values(numbers))) {
			t.Fatalf("got %v", got)
		}
	})
}

// Whatever is merged, trimmed and stored, a file is green only on inputs that passed since it was last red,
// and always on those of its last run.
func TestGreenOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	keys := []string{"file:a", "file:b", "config:c"}
	rapid.Check(t, func(t *rapid.T) {
		book, passed, now := &Book{}, map[string][]map[string]string{}, map[string]string{}
		for at := range int64(rapid.IntRange(1, 40).Draw(t, "steps")) {
			file := rapid.SampledFrom([]string{"A", "B"}).Draw(t, "file")
			for _, key := range keys {
				now[key] = rapid.SampledFrom([]string{"1", "2"}).Draw(t, key)
			}
			holds := func(inputs map[string]string) bool {
				return !slices.ContainsFunc(keys, func(key string) bool { return inputs[key] != "" && inputs[key] != now[key] })
			}
			if isGreen(book, file, now) && !slices.ContainsFunc(passed[file], holds) {
				t.Fatalf("%s is green on %v, and passed on %v", file, now, passed[file])
			}
			red, inputs := rapid.Bool().Draw(t, "red"), maps.Clone(now)
			if delete(inputs, rapid.SampledFrom(keys).Draw(t, "unused")); red {
				revoke(book, file, at)
				passed[file] = nil
			} else {
				add(book, file, at, "", inputs)
				passed[file] = append(passed[file], inputs)
			}
			book.Trim(always, always)
			text, err := json.Marshal(book)
			if book = (&Book{}); err != nil || json.Unmarshal(text, book) != nil || isGreen(book, file, now) == red {
				t.Fatalf("after a run that was red: %v, the book is %s (%v)", red, text, err)
			}
		}
	})
}

func TestRunThatBeganBeforeARevocationDoesNotUndoIt(t *testing.T) {
	t.Parallel()
	book, inputs := &Book{}, map[string]string{"file:a": "1"}
	revoke(book, "A", 20)
	if add(book, "A", 10, "", inputs); isGreen(book, "A", inputs) {
		t.Error("the earlier run made the file green")
	}
	if add(book, "A", 30, "", inputs); !isGreen(book, "A", inputs) {
		t.Error("a later run did not make the file green")
	}
}

func TestBookIsBounded(t *testing.T) {
	t.Parallel()
	book := &Book{}
	for i := range int64(mostRetired + 200) {
		add(book, "A", i, fmt.Sprint("branch", i/7), map[string]string{"file:a": fmt.Sprint(i)})
		add(book, fmt.Sprint("Gone", i), i, "", map[string]string{"file:b": "1"})
		book.NoteOutput(fmt.Sprint(i, ".xml"))
	}
	book.Trim(func(file string) bool { return file == "A" }, always)
	kept := len(book.Files["A"])
	if kept >= newestKept+branchesKept || len(book.Facts) != kept+1 || len(book.Files) != mostRetired+1 || len(book.Outputs) != mostOutputs {
		t.Errorf("the book has %d records of one file, %d facts, %d files and %d outputs", kept, len(book.Facts), len(book.Files), len(book.Outputs))
	}
	if book.Files["Gone0"] != nil || book.Files[fmt.Sprint("Gone", mostRetired)] == nil {
		t.Error("the oldest files must go first")
	}
}

func TestRecordExpires(t *testing.T) {
	var b Book
	made := time.UnixMilli(1_800_000_000_000)
	b.Add("a", Record{Green: true, At: made.UnixMilli()})
	for age, want := range map[time.Duration]bool{23 * time.Hour: true, 25 * time.Hour: false, -time.Minute: true, -25 * time.Hour: false} {
		if _, holds := b.Judge(nil, Backdrop{}).Expiring(made.Add(age), 24*time.Hour).Holding("a"); holds != want {
			t.Errorf("after %s the record holds: %v, want %v", age, holds, want)
		}
	}
}
