package suite

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	for _, name := range []string{"failed", "coverage", "profile"} {
		samples.Decode[Value](t, samples.Field(t, samples.Text(t, "result/"+name+".json", 1), "value"))
	}
}
