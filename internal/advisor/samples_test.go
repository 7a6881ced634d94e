package advisor

import (
	"testing"

	"probe/internal/samples"
)

func TestSamples(t *testing.T) { samples.Decode[Question](t, samples.Text(t, "question.json", 1)) }
