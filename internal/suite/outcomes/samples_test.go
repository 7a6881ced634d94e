package outcomes

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[History](t, "state/outcomes.json", version)
}
