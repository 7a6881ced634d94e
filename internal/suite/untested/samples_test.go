package untested

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[sources](t, "state/sources.json", version)
}
