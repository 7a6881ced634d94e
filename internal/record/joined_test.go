package record

import (
	"testing"

	"probe/internal/record/input"
)

func content(value string) values { return values{input.File.Of("a"): value} }

// cacheOf stores each draft at the time of its place in the list, counted from 10 in tens.
func cacheOf(drafts ...*Cache) *Cache {
	cache := &Cache{}
	for i, draft := range drafts {
		if draft != nil {
			putAt(cache, int64(10*(i+1)), draft)
		}
	}
	return cache
}

func TestRevocationsCountAcrossCaches(t *testing.T) {
	t.Parallel()
	early, late := passed("A", 5, "x", content("1")), passed("A", 25, "x", content("1"))
	for name, test := range map[string]struct {
		own, other *Cache
		green      bool
	}{
		"another's pass":                   {&Cache{}, cacheOf(early), true},
		"another's red after the own pass": {cacheOf(early), cacheOf(nil, failed("A")), false},
		"the own pass after another's red": {cacheOf(nil, nil, late), cacheOf(nil, failed("A")), true},
		"another's pass after the own red": {cacheOf(nil, failed("A")), cacheOf(nil, nil, late), false},
		"a red that a later pass hides":    {cacheOf(nil, failed("A"), passed("A", 25, "y", content("2"))), cacheOf(early), false},
		"the same, in the other cache":     {cacheOf(early), cacheOf(nil, failed("A"), passed("A", 25, "y", content("2"))), false},
	} {
		if got := isGreen(test.own.with([]*Cache{test.other}), "A", content("1")); got != test.green {
			t.Errorf("%s: green is %v", name, got)
		}
	}
}
