package suite

import (
	"testing"

	"probe/internal/tool"
)

// A merge has no toolchain, and resolves only the flags. If it took such a run for a whole one, it would
// forget that a file was red, although the test that failed had not run.
func TestArgumentsForTheFrameworkCountAsFiltersWithoutAToolchain(t *testing.T) {
	request, err := ResolveFlags(&tool.Call{}, Input{Args: []string{"--filter=test_total"}})
	if err != nil {
		t.Fatal(err)
	}
	if !request.Settings.Filters.Narrows() || request.UsesRecords() {
		t.Errorf("a run with the filters %+v counts as a whole one", request.Settings.Filters)
	}
}
