package catalog

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Stored[Catalog](t, "state/catalog.json", version)
}
