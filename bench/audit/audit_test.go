package main

import (
	"io"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"probe/bench/internal/harness"
)

const shop = "../../examples/shop"

// TestSample audits a few of the shop's test files with real PHP and the real binaries: one fault in a body, one in a docblock and one in a trigger.
func TestSample(t *testing.T) {
	bin := t.TempDir()
	// As `make build` does, so that Go's cache serves it.
	if _, err := harness.Run(t.Context(), ".", harness.Environ("CGO_ENABLED=0"), "go", "build", "-trimpath", "-o", bin+"/", "probe/cmd/..."); err != nil {
		t.Fatal(err)
	}
	a, err := openApp(shop, filepath.Join(harness.DevCache(), "shop-php"), readShop)
	if err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(a.sources, func(path, _ string) bool {
		return testFile.MatchString(path) && !strings.HasPrefix(path, "tests/Unit/Feed") && path != "tests/Feature/RepricingTest.php"
	})
	chosen, err := kindsNamed("body,docblock,trigger")
	if err != nil {
		t.Fatal(err)
	}
	o := defaults()
	o.probe, o.cache, o.sample = filepath.Join(bin, "probe-coord"), t.TempDir(), 3
	var out strings.Builder
	err = audit{o, a, chosen, shopDemands(o), &out, io.Discard}.run(t.Context())
	t.Log("\n" + out.String())
	if err != nil {
		t.Fatal(err)
	}
}
