package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

type values = map[input.Key]string

func passed(file string, at int64, branch string, inputs values) *Cache {
	draft := &Cache{}
	draft.Add(file, Record{Green: true, At: at, Branch: branch, Inputs: draft.Facts(inputs)})
	return draft
}

func failed(file string) *Cache {
	draft := &Cache{}
	draft.Add(file, Record{})
	return draft
}

func putAt(c *Cache, at int64, drafts ...*Cache) { c.put(Update{Drafts: drafts}, time.UnixMilli(at)) }

func isGreen(c *Cache, file string, now values) bool {
	_, holds := c.Against(Present{Value: func(key input.Key, _ string) string { return now[key] }}).Holding(file)
	return holds
}

func always(string) bool { return true }

func TestSetKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		numbers := slices.Sorted(slices.Values(rapid.SliceOfDistinct(rapid.IntRange(0, 400), rapid.ID).Draw(t, "numbers")))
		if got := slices.Collect(newNumberSet(numbers).all()); !slices.Equal(got, numbers) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestAMappedSetHasTheMappedNumbers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		to := rapid.SliceOfN(rapid.IntRange(0, 30), 20, 20).Draw(t, "to")
		numbers := slices.Sorted(slices.Values(rapid.SliceOfDistinct(rapid.IntRange(0, 19), rapid.ID).Draw(t, "numbers")))
		var want []int
		for _, number := range numbers {
			want = append(want, to[number])
		}
		if got := newNumberSet(numbers).mapped(to); !slices.Equal(got, (&table{}).setOf(want).numbers) {
			t.Fatalf("got %v", slices.Collect(got.all()))
		}
	})
}

// Whatever is merged, trimmed and stored, a file is green only on inputs that passed since it was last red,
// and always on those of its last run.
func TestGreenOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	keys := []input.Key{input.File.Of("a"), input.File.Of("b"), input.Config.Of("c")}
	rapid.Check(t, func(t *rapid.T) {
		cache, passes, now := &Cache{}, map[string][]values{}, values{}
		for at := range int64(rapid.IntRange(1, 40).Draw(t, "steps")) {
			file := rapid.SampledFrom([]string{"A", "B"}).Draw(t, "file")
			for _, key := range keys {
				now[key] = rapid.SampledFrom([]string{"1", "2"}).Draw(t, key.String())
			}
			holds := func(inputs values) bool {
				return !slices.ContainsFunc(keys, func(key input.Key) bool { return inputs[key] != "" && inputs[key] != now[key] })
			}
			if isGreen(cache, file, now) && !slices.ContainsFunc(passes[file], holds) {
				t.Fatalf("%s is green on %v, and passed on %v", file, now, passes[file])
			}
			red, inputs := rapid.Bool().Draw(t, "red"), maps.Clone(now)
			delete(inputs, rapid.SampledFrom(keys).Draw(t, "unused"))
			if red {
				putAt(cache, at, failed(file))
				passes[file] = nil
			} else {
				putAt(cache, at, passed(file, at, "", inputs))
				passes[file] = append(passes[file], inputs)
			}
			cache.trim(Retention{IsTest: always, Exists: always})
			text, err := json.Marshal(cache)
			cache = &Cache{}
			if err != nil || json.Unmarshal(text, cache) != nil || isGreen(cache, file, now) == red {
				t.Fatalf("after a run that was red: %v, the cache is %s (%v)", red, text, err)
			}
		}
	})
}

func TestRunThatBeganBeforeARevocationDoesNotUndoIt(t *testing.T) {
	t.Parallel()
	cache, inputs := &Cache{}, values{input.File.Of("a"): "1"}
	putAt(cache, 20, failed("A"))
	putAt(cache, 25, passed("A", 10, "", inputs))
	if isGreen(cache, "A", inputs) {
		t.Error("the earlier run made the file green")
	}
	putAt(cache, 35, passed("A", 30, "", inputs))
	if !isGreen(cache, "A", inputs) {
		t.Error("a later run did not make the file green")
	}
}

func TestUnknownKindNeverHolds(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"planet:mars", "tree:later", "no colon"} {
		inputs := values{input.Parse(text): ""}
		if isGreen(passed("A", 1, "", inputs), "A", inputs) {
			t.Errorf("a record with %q holds", text)
		}
	}
}

func TestRecordMeansTheSameInAnotherCache(t *testing.T) {
	t.Parallel()
	inputs := values{input.File.Of("z"): "1"}
	other := passed("B", 1, "", values{input.File.Of("a"): "2"})
	other.Add("A", passed("A", 1, "", inputs).files["A"][0])
	if !isGreen(other, "A", inputs) || isGreen(other, "A", values{input.File.Of("a"): "2"}) {
		t.Error("the record took on the other cache's facts")
	}
}

func TestCacheIsBounded(t *testing.T) {
	t.Parallel()
	cache := &Cache{}
	for i := range int64(maxRetired + 200) {
		putAt(cache, i, passed("A", i, fmt.Sprint("branch", i/7), values{input.File.Of("a"): fmt.Sprint(i)}))
		putAt(cache, i, passed(fmt.Sprint("Gone", i), i, "", values{input.File.Of("b"): "1"}))
		cache.noteOutput(fmt.Sprint(i, ".xml"))
	}
	cache.trim(Retention{IsTest: func(file string) bool { return file == "A" }, Exists: always})
	kept := len(cache.files["A"])
	if kept >= maxNewest+maxBranches || len(cache.facts()) != kept+1 || len(cache.files) != maxRetired+1 || len(cache.Outputs) != maxOutputs {
		t.Errorf("the cache has %d records of one file, %d facts, %d files and %d outputs", kept, len(cache.facts()), len(cache.files), len(cache.Outputs))
	}
	if cache.Has("Gone0") || !cache.Has(fmt.Sprint("Gone", maxRetired)) {
		t.Error("the oldest files must go first")
	}
}

func TestRecordExpires(t *testing.T) {
	t.Parallel()
	made := time.UnixMilli(1_800_000_000_000)
	cache := passed("a", made.UnixMilli(), "", nil)
	for age, want := range map[time.Duration]bool{23 * time.Hour: true, 25 * time.Hour: false, -time.Minute: true, -25 * time.Hour: false} {
		if _, holds := cache.Against(Present{Now: made.Add(age), MaxAge: 24 * time.Hour}).Holding("a"); holds != want {
			t.Errorf("after %s the record holds: %v, want %v", age, holds, want)
		}
	}
}

func TestFileStore(t *testing.T) {
	t.Parallel()
	var records Store = NewFileStore(project.Project{Home: t.TempDir()}, &tree.Cache[*Cache]{}, nil)
	inputs, later := values{input.File.Of("a"): "1"}, time.Now().Add(time.Hour).UnixMilli()
	_, putErr := records.Put(Update{Drafts: []*Cache{failed("Flaky"), passed("Flaky", later, "", inputs), passed("Green", 1, "", inputs), passed("Red", 1, "", inputs)}})
	revokeErr := records.Revoke(Update{Drafts: []*Cache{passed("Partial", 1, "", inputs), failed("Red")}})
	stored, getErr := records.Get()
	if err := errors.Join(putErr, revokeErr, getErr); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{"Green": true, "Flaky": false, "Partial": false, "Red": false} {
		if isGreen(stored, file, inputs) != want {
			t.Errorf("%s is green: %v, want %v", file, !want, want)
		}
	}
}
