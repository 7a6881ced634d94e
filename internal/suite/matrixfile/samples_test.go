package matrixfile

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	for old := 1; old <= version; old++ {
		holds := func(name string, value any, err error) {
			if err != nil {
				t.Fatal(err)
			}
			samples.Holds(t, samples.Field(t, samples.Text(t, name, old), "data"), value)
		}
		plan, err := ReadPlan(samples.File(t, "plan-affected.json", old), "plan-affected.json")
		holds("plan-affected.json", plan, err)
		plan, err = ReadPlan(samples.File(t, "plan.json", old), "plan.json")
		holds("plan.json", plan, err)
		shard, err := plan.ReadShard(samples.File(t, "shard.json", old), "shard.json")
		holds("shard.json", shard, err)
	}
}
