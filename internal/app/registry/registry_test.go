package registry

import "testing"

func TestEveryToolSaysHowTheTerminalShowsIt(t *testing.T) {
	for _, declared := range new(Host).Tools() {
		if declared.View == nil {
			t.Errorf("%s has no View", declared.Name)
		}
	}
}
