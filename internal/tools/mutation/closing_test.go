package mutation

import (
	"slices"
	"testing"

	"probe/internal/protocol/task"
)

func TestTheClosingControlIsNarrowedToKnownKillers(t *testing.T) {
	for name, example := range map[string]struct {
		millis  float64
		killing []string
		// want is nil for the whole file.
		want []string
	}{
		"one test of a slow file": {millis: 800, killing: []string{"Cart::c", "Cart::c"}, want: []string{"c"}},
		"a quick file":            {millis: 8, killing: []string{"Cart::c"}},
		"most of its tests":       {millis: 800, killing: []string{"Cart::a", "Cart::b", "Cart::c"}},
		"a kill of no one test":   {millis: 800, killing: []string{"Cart::c", "CartTest.php"}},
	} {
		w := &candidate{killing: example.killing}
		w.Unit, w.Millis = task.Unit{ID: "CartTest.php", Files: []task.File{{Path: "CartTest.php"}}}, example.millis
		for _, id := range []string{"a", "b", "c", "d"} {
			w.Tests = append(w.Tests, task.TestName{ID: id, Title: "Cart::" + id})
		}
		var got []string
		if unit, savesTime := w.killingTests(); savesTime {
			got = unit.Files[0].Only
		}
		if !slices.Equal(got, example.want) {
			t.Errorf("%s: got %q, want %q", name, got, example.want)
		}
	}
}
