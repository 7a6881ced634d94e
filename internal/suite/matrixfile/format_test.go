package matrixfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/results"
)

func encoded(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// sealed is a file with this data and the right sum, so that the fuzzer gets past that.
func sealed(f format, data []byte) []byte {
	return slices.Concat([]byte(`{"probe":"`+f.kind+`","version":1,"sum":"`+string(tree.HashBytes(data))+`","data":`), data, []byte("}"))
}

// checkAltered changes one byte of a file and cuts it there. Neither may pass for another file.
func checkAltered[T any](t *testing.T, f format, text []byte, whole T, at uint, flip byte) {
	t.Helper()
	at %= uint(len(text))
	altered := slices.Clone(text)
	altered[at] ^= flip
	for _, text := range [][]byte{altered, text[:at]} {
		var got T
		_, err := f.decode(text, "file", &got)
		if err == nil && !bytes.Equal(encoded(t, got), encoded(t, whole)) {
			t.Fatalf("%q was taken for a whole file", text)
		}
		if err != nil && fault.From(err).ID != f.damaged && fault.From(err).ID != fault.Version {
			t.Fatalf("%q gave %v", text, err)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(encoded(f, Plan{Shards: []Share{{3, [][]string{{"a", "b"}, {"c"}}}}, Options: Options{Repeat: 2}, Files: []File{{Green: true}}}), uint(90), byte(1))
	f.Fuzz(func(t *testing.T, data []byte, at uint, flip byte) {
		var plan Plan
		text := sealed(planFormat, data)
		if _, err := planFormat.decode(text, "file", &plan); err != nil {
			return
		}
		checkAltered(t, planFormat, text, plan, at, flip)
		for _, share := range plan.Shards {
			if slices.ContainsFunc(share.Units, func(files []string) bool { return len(files) == 0 }) {
				t.Fatalf("%s has a unit that no file names", data)
			}
		}
		if len(plan.Shards) > 0 && (Attempts{}).Check(plan) == nil {
			t.Fatalf("%s is complete without any shard", data)
		}
	})
}

func FuzzShard(f *testing.F) {
	for _, letters := range [][2]string{{"fp", "pp"}, {"pp", "p-!"}, {"pf", "fp"}} {
		f.Add(encoded(f, Shard{Number: 1, Attempts: []Attempt{
			{ID: "a", Began: 1, Reports: []results.Report{reportOf(letters[0])}}, {ID: "b", Began: 2, Reports: []results.Report{reportOf(letters[1])}},
		}}), uint(90), byte(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, at uint, flip byte) {
		var shard Shard
		text := sealed(shardFormat, data)
		if _, err := shardFormat.decode(text, "file", &shard); err != nil {
			return
		}
		checkAltered(t, shardFormat, text, shard, at, flip)
		attempts := Attempts{}
		attempts.Add(shard)
		lenient, strict, seen := attempts.Reports(Options{}), attempts.Reports(Options{FailOnFlaky: true}), map[string]bool{}
		for _, attempt := range slices.Backward(attempts[shard.Number]) {
			for _, report := range attempt.Reports {
				if report.Red() && !seen[report.Unit] && !lenient[report.Unit].Red() {
					t.Fatalf("%s: the latest report of %q is red, and was forgiven", data, report.Unit)
				}
				seen[report.Unit] = true
				if report.Red() && !lenient[report.Unit].Red() && !lenient[report.Unit].Flaky {
					t.Fatalf("%s: a failure of %q vanished", data, report.Unit)
				}
				if report.Red() && !strict[report.Unit].Red() && !strict[report.Unit].Flaky {
					t.Fatalf("%s: a failure of %q vanished under --fail-on-flaky", data, report.Unit)
				}
			}
		}
	})
}
