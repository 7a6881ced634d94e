package e2e

import "testing"

func TestLivewire(t *testing.T) {
	t.Parallel()
	onEachInstalled(t, "PROBE_TEST_LIVEWIRE_APPS", func(t *testing.T, dir string) {
		runScripts(t, stackWithPackagesOf(t, dir, "laravel"), "livewire/*")
	})
}
