package record

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[Cache](t, "state/records.json", fileVersion)
}
