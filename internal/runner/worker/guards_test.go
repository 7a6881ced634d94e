package worker

import (
	"slices"
	"testing"

	"probe/internal/base/environ"
)

func TestForkGuardsApplyOnMacOSAndYieldToTheCaller(t *testing.T) {
	own := environ.Env{"PGGSSENCMODE=require", "LC_ALL=de_DE"}
	if got := withForkGuards(own, "linux"); !slices.Equal(got, own) {
		t.Errorf("on Linux the variables became %q", got)
	}
	if got := withForkGuards(own, "darwin"); got.Get("PGGSSENCMODE") != "require" || got.Get("LANG") != "" || got.Get("OBJC_DISABLE_INITIALIZE_FORK_SAFETY") != "YES" {
		t.Errorf("with the caller's own settings the variables became %q", got)
	}
	if got := withForkGuards(nil, "darwin"); got.Get("PGGSSENCMODE") != "disable" || got.Get("LANG") != "C" {
		t.Errorf("with no settings the variables became %q", got)
	}
}
