package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"probe/bench/internal/harness"
)

const shop = "../../examples/shop"

// TestSample is the start of the whole audit: one fault in code, one in a view and one in a route, with real PHP and the real binaries.
func TestSample(t *testing.T) {
	bin := t.TempDir()
	// As `make build` does, so that Go's cache serves it.
	if _, err := harness.Run(t.Context(), ".", harness.Environ("CGO_ENABLED=0"), "go", "build", "-trimpath", "-o", bin+"/", "probe/cmd/..."); err != nil {
		t.Fatal(err)
	}
	o := defaults()
	o.shop, o.probe, o.kinds, o.sample = shop, filepath.Join(bin, "probe-coord"), "controller,view,route", 3
	var out strings.Builder
	err := run(t.Context(), o, &out, io.Discard)
	t.Log("\n" + out.String())
	if err != nil {
		t.Fatal(err)
	}
}
