package advisor

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) { samples.Decode[Question](t, samples.Text(t, "question.json", 1)) }
