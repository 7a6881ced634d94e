package mutation

import (
	"testing"

	"probe/internal/samples"
)

func TestSamples(t *testing.T) { samples.Stored[memory](t, "state/mutants.json", memoryVersion) }
