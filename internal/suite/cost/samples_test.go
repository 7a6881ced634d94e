package cost

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[map[string]LastPiece](t, "state/pieces.json", piecesVersion)
	samples.Stored[Reuse](t, "state/reuse.json", reuseVersion)
}
