package survey

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	for old := 1; old <= version; old++ {
		found, err := Read(samples.File(t, "survey.json", old))
		if err != nil {
			t.Fatal(err)
		}
		samples.Holds(t, samples.Text(t, "survey.json", old), found)
	}
}
