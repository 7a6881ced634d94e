package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const testExamples = `  probe                               run the tests that your changes affect
  probe tests/Feature/CartTest.php    run a test file, or a folder
  probe tests/Unit/CartTest.php:18    run the test at that line
  probe app/Models/User.php           run the tests that use a file
  probe --filter=total                run the tests whose name matches
  probe --all                         run everything
  probe watch                         run again on each save`

// helpGroup is the commands for one kind of task, the most used first.
type helpGroup struct{ title, commands string }

func helpGroups() []helpGroup {
	return []helpGroup{
		{"Every day", "test watch rerun_failed get_failures probe ui"},
		{"Which tests run, and why", "run_affected explain auto_probe audit flaky"},
		{"Whether the tests would notice a bug", "mutate_check survey critic absorb report score_critic"},
		{"Other checks", "static_check type_check architecture_check contract_check property_check probe_browser formal_check"},
		{"Coding agents and pipelines", "init mcp pipeline open_run next_step report_step run_pipeline"},
		{"CI and other machines", "plan merge serve store_key"},
		{"Set-up and upkeep", "doctor status stop cold prune benchmark completion version help"},
	}
}

// addHelp gives the root a help of its own. The commands keep cobra's.
func addHelp(root *cobra.Command) {
	standard := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root {
			standard(cmd, args)
			return
		}
		writeHelp(cmd.OutOrStdout(), root)
	})
}

func writeHelp(out io.Writer, root *cobra.Command) {
	fmt.Fprint(out, "Probe runs the PHPUnit or Pest tests that a change affects.\n\nExamples:\n", testExamples, "\n")
	fmt.Fprint(out, "  probe 'return config(\"app.name\");'  run PHP in the booted app\n")
	for _, group := range helpGroups() {
		fmt.Fprintf(out, "\n%s:\n", group.title)
		for name := range strings.FieldsSeq(group.commands) {
			if at := slices.IndexFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == name }); at >= 0 {
				fmt.Fprintf(out, "  %-19s %s\n", name, root.Commands()[at].Short)
			}
		}
	}
	fmt.Fprint(out, "\nFlags of every command:\n", root.PersistentFlags().FlagUsages())
	fmt.Fprint(out, "\n`probe test --help` has the flags for running tests, and `probe COMMAND --help` those of any other.\n")
}
