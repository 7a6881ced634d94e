package shard

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const ms = time.Millisecond

func drawUnits(t *rapid.T) []Unit {
	units := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Unit {
		return Unit{Duration: time.Duration(rapid.IntRange(0, 8000).Draw(t, "ms")) * ms, Alone: rapid.IntRange(0, 5).Draw(t, "alone") == 5}
	}), 0, 120).Draw(t, "units")
	for i := range units {
		units[i].ID, units[i].Group = strconv.Itoa(i), rapid.SampledFrom([]string{"", "a", "b", "c"}).Draw(t, "group")
	}
	return units
}

func TestPlanHoldsEveryUnitOnceAndKeepsLoneUnitsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units := drawUnits(t)
		left := map[Unit]bool{}
		for _, unit := range units {
			left[unit] = true
		}
		plan := rapid.SampledFrom([]func([]Unit, int) []Batch{Plan, PlanForkEach}).Draw(t, "plan")
		for _, batch := range plan(units, rapid.IntRange(0, 40).Draw(t, "runners")) {
			var sum time.Duration
			for _, unit := range batch.Units {
				if !left[unit] || (unit.Alone && len(batch.Units) > 1) {
					t.Fatalf("%+v is repeated, unknown or not alone in %+v", unit, batch)
				}
				delete(left, unit)
				sum += unit.Duration
			}
			if len(batch.Units) == 0 || sum != batch.Duration {
				t.Fatalf("%+v is empty or does not add up", batch)
			}
		}
		if len(left) > 0 {
			t.Fatalf("not planned: %v", left)
		}
	})
}

func TestPlanIgnoresAndKeepsTheOrderOfItsInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units, runners := drawUnits(t), rapid.IntRange(1, 40).Draw(t, "runners")
		before, shuffled := slices.Clone(units), rapid.Permutation(units).Draw(t, "shuffled")
		if a, b := Plan(units, runners), Plan(shuffled, runners); !reflect.DeepEqual(a, b) {
			t.Fatalf("plans differ:\n%v\n%v", a, b)
		}
		if !slices.Equal(units, before) {
			t.Fatal("Plan changed its input")
		}
	})
}

func TestAGroupFollowsItsLongestUnit(t *testing.T) {
	var got []string
	for _, unit := range inRunningOrder([]Unit{
		{ID: "a1", Group: "a", Duration: 9000 * ms}, {ID: "b1", Group: "b", Duration: 4000 * ms}, {ID: "lone", Group: "a", Duration: 300 * ms, Alone: true},
		{ID: "a2", Group: "a", Duration: 200 * ms}, {ID: "b2", Group: "b", Duration: 100 * ms}, {ID: "urgent", Group: "b", Duration: ms, Urgent: true},
	}) {
		got = append(got, unit.ID)
	}
	if want := []string{"urgent", "a1", "a2", "b1", "b2", "lone"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLongestBatchGrowsWithTheShare(t *testing.T) {
	for seconds, want := range map[int]time.Duration{12: 5 * time.Second, 30: 10 * time.Second, 600: 15 * time.Second} {
		units := make([]Unit, seconds)
		for i := range units {
			units[i] = Unit{ID: strconv.Itoa(i), Duration: time.Second}
		}
		if got := Plan(units, 1)[0].Duration; got != want {
			t.Errorf("a share of %d s starts with a batch of %v, want %v", seconds, got, want)
		}
	}
}

// finish replays the queue: each batch goes to the runner that is free first.
func finish(batches []Batch, runners int) time.Duration {
	busy := make([]time.Duration, runners)
	for _, batch := range batches {
		busy[slices.Index(busy, slices.Min(busy))] += batch.Duration
	}
	return slices.Max(busy)
}

func TestSeparateForksEndTogetherThoughTheDurationsAreGuesses(t *testing.T) {
	for seed := range uint64(20) {
		random, runners := rand.New(rand.NewPCG(seed, 1)), 2+int(seed%3)
		units, actual := make([]Unit, 100*runners), map[string]time.Duration{}
		var total time.Duration
		for i := range units {
			units[i] = Unit{ID: strconv.Itoa(i), Duration: time.Duration(1+random.IntN(20)) * 10 * ms}
			actual[units[i].ID] = 300*ms + time.Duration(float64(units[i].Duration)*math.Exp(random.NormFloat64()))
			total += actual[units[i].ID]
		}
		batches := PlanForkEach(units, runners)
		for i, batch := range batches {
			batches[i].Duration = 0
			for _, unit := range batch.Units {
				batches[i].Duration += actual[unit.ID]
			}
		}
		if ratio := float64(finish(batches, runners)) / float64(total/time.Duration(runners)); ratio > 1.02 {
			t.Errorf("%d runners, seed %d: %.3f times the ideal", runners, seed, ratio)
		}
	}
}

func TestQueueEndsWithinFivePercentOfTheIdeal(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) float64{
		"log-normal": func(r *rand.Rand) float64 { return 300 * math.Exp(1.2*r.NormFloat64()) },
		"Pareto":     func(r *rand.Rand) float64 { return 100 * math.Exp(r.ExpFloat64()/1.5) },
	} {
		worst := 0.0
		for _, runners := range []int{2, 3, 4, 8, 16, 32, 64, 128, 256} {
			for _, each := range []int{10, 40} {
				for seed := range uint64(5) {
					random := rand.New(rand.NewPCG(seed, uint64(runners)))
					units := make([]Unit, runners*each)
					var total, longest time.Duration
					for i := range units {
						d := time.Duration(draw(random) * float64(ms))
						units[i], total, longest = Unit{ID: strconv.Itoa(i), Duration: d, Group: strconv.Itoa(i % 7)}, total+d, max(longest, d)
					}
					ratio := float64(finish(Plan(units, runners), runners)) / float64(max(total/time.Duration(runners), longest))
					worst = max(worst, ratio)
					if ratio > 1.05 {
						t.Errorf("%s, %d runners, %d units each, seed %d: %.3f times the ideal", name, runners, each, seed, ratio)
					}
				}
			}
		}
		t.Logf("%s: at worst %.4f times the ideal", name, worst)
	}
}

func TestEstimate(t *testing.T) {
	for name, c := range map[string]struct {
		files []File
		want  []time.Duration
	}{
		"no files":      {nil, nil},
		"nothing timed": {[]File{{Tests: 1}, {Tests: 3}}, []time.Duration{50 * ms, 150 * ms}},
		"nothing known": {[]File{{}, {}}, []time.Duration{100 * ms, 100 * ms}},
		"median test": {
			[]File{{1, 9000 * ms}, {2, 20 * ms}, {4, 80 * ms}, {Tests: 5}, {}, {Recorded: ms}},
			[]time.Duration{9000 * ms, 20 * ms, 80 * ms, 100 * ms, 20 * ms, ms},
		},
	} {
		if got := Estimate(c.files); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
