package verdicts

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"probe/internal/testkit/samples"
	"probe/internal/tools/mutation/mutant"
)

func TestSamples(t *testing.T) {
	const code = "public function isLarge(int $items): bool { return $items > 9; }"
	want := Ledger{
		"m2de64d99f9b7": {
			ID: "m2de64d99f9b7", File: "app/Cart.php", Scope: "Cart::isLarge", Change: "9 to 10", Code: code,
			Verdict: LowValue, Judged: "2026-12-29", Rationale: "The exact size is a matter of taste.",
		},
		"m4c206eeb18d2": {
			ID: "m4c206eeb18d2", File: "app/Cart.php", Scope: "Cart::isLarge", Change: "> to >=", Code: code,
			Verdict: RealGap, Judged: "2026-12-29", Rationale: "No test has a cart at the boundary.", SuggestedTestIntent: "A cart of 9 items is not large.",
		},
	}
	for old := 1; old <= version; old++ {
		if got, err := Read(filepath.Dir(samples.File(t, File, old))); err != nil || !maps.Equal(got, want) {
			t.Errorf("version %d gave %+v, %v", old, got, err)
		}
	}
	// A committed verdict is lost if its mutant gets another id.
	file, err := mutant.Parse("app/Cart.php", samples.Text(t, "Cart.php.txt", 1))
	if err != nil {
		t.Fatal(err)
	}
	for id, entry := range want {
		if !slices.ContainsFunc(file.Mutants, func(m mutant.Mutant) bool { return m.ID == id && m.Change == entry.Change }) {
			t.Errorf("%s no longer names %s", id, entry.Change)
		}
	}
}
