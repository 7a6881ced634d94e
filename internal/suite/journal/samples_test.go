package journal

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) { samples.Stored[Run](t, "state/journal.json", formatVersion) }
