package team

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[index](t, "state/team-index.json", indexVersion)
}
