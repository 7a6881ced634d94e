package lastrun

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[Record](t, "state/run.json", formatVersion)
	samples.Stored[index](t, "state/run-index.json", formatVersion)
}
