package pipeline

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[Run](t, "state/receipt.json", formatVersion)
	samples.Stored[index](t, "state/receipt-index.json", formatVersion)
}
