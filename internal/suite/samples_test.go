package suite

import (
	"testing"

	"probe/internal/record"
	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[record.Book](t, "state/records.json", bookVersion)
	samples.Stored[history](t, "state/history.json", historyVersion)
	samples.Stored[sources](t, "state/sources.json", sourcesVersion)
	samples.Stored[catalog](t, "state/catalog.json", catalogVersion)
	samples.Stored[map[string]LastPiece](t, "state/pieces.json", piecesVersion)
	samples.Stored[Reuse](t, "state/reuse.json", reuseVersion)
	for _, name := range []string{"failed", "coverage", "profile"} {
		samples.Decode[Value](t, samples.Field(t, samples.Text(t, "result/"+name+".json", 1), "value"))
	}
}
