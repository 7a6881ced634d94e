package mutation

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) { samples.Stored[memory](t, "state/mutants.json", memoryVersion) }
