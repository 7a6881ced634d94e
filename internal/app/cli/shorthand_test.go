package cli

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"

	"probe/internal/app/registry"
)

func TestEachSpellingReachesItsCommand(t *testing.T) {
	for _, c := range []struct {
		args    []string
		command string
		bare    []string
	}{
		{[]string{"--tool=run_affected", "--all"}, "run_affected", nil},
		{[]string{"--tests", "tests/Unit", "--tool", "run-affected"}, "run_affected", nil},
		{[]string{"--cold", "--tool=probe", "return 1;"}, "probe", []string{"return 1;"}},
		{[]string{"--project", "my app", "--status"}, "status", nil},
		{[]string{"--stop", "--json"}, "stop", nil},
		{[]string{"--samples", "3", "--benchmark"}, "benchmark", nil},
		{[]string{"--version"}, "version", nil},
		{[]string{"--cold"}, "cold", nil},
		{[]string{"--cold", "--no-daemon", "run_affected"}, "run_affected", nil},
		{[]string{"--cold", "return 1;"}, "probe", []string{"return 1;"}},
		{[]string{"--timeout-ms", "9000", "return 1;"}, "probe", []string{"return 1;"}},
		{[]string{"--", "-1"}, "probe", []string{"-1"}},
	} {
		root := (&invocation{tools: new(registry.Host).Tools()}).root()
		var command string
		var bare []string
		for _, cmd := range root.Commands() {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				command, bare = cmd.Name(), args
				return nil
			}
		}
		root.SetArgs(c.args)
		if err := root.Execute(); err != nil || command != c.command || !slices.Equal(bare, c.bare) {
			t.Errorf("%q ran %q with %q: %v", c.args, command, bare, err)
		}
	}
}
