package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"probe/internal/base/fault"
	"probe/internal/suite"
	"probe/internal/tool"
)

const rerunName = "rerun_failed"

// addTools gives each tool its command. That of a group also answers to the tool's whole name, and to its last word if no tool has that.
func (in *invocation) addTools(root *cobra.Command) {
	groups := map[string]*cobra.Command{}
	for _, t := range in.tools {
		cmd := in.commandFor(t)
		root.AddCommand(cmd)
		if t.Group == "" {
			continue
		}
		if groups[t.Group] == nil {
			groups[t.Group] = groupCommand(t.Group)
			root.AddCommand(groups[t.Group])
		}
		member := in.commandFor(t)
		member.Use, member.Aliases = strings.TrimPrefix(member.Use, t.Group+"_"), nil
		groups[t.Group].AddCommand(member)
		groups[t.Group].Short += " " + member.Name()
		cmd.Hidden = true
		// A bare `run` is for the tests.
		if !in.tools.Has(member.Name()) && member.Name() != "run" {
			cmd.Aliases = append(cmd.Aliases, member.Name())
		}
	}
}

// addDailyCommands adds the short names of run_affected.
func (in *invocation) addDailyCommands(root *cobra.Command) {
	tests, _ := in.tools.Find(suite.Name)
	test, watch := in.commandFor(tests), in.commandFor(tests)
	test.Use, test.Aliases = strings.Replace(test.Use, suite.Name, "test", 1), []string{"run"}
	test.Short = "Run the affected tests, or those that you name (the word is optional)"
	watch.Use, watch.Aliases = strings.Replace(watch.Use, suite.Name, "watch", 1), nil
	watch.Short = "Run them again on each save"
	watch.PreRun = func(*cobra.Command, []string) { in.watching = true }
	root.AddCommand(test, watch)
}

func groupCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: "Has these commands:", Args: cobra.ArbitraryArgs, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			for _, member := range cmd.Commands() {
				names = append(names, member.Name())
			}
			return fault.New(fault.Usage, "%s takes one of the commands %s. See `probe %[1]s --help`.", name, strings.Join(names, ", "))
		},
	}
}

func (in *invocation) commandFor(t tool.Tool) *cobra.Command {
	input := t.NewInput()
	bare, word := bareArgument(input)
	cmd := &cobra.Command{
		Use: strings.TrimSpace(t.Name + " " + word), Short: t.Summary, Annotations: map[string]string{relayable: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if rest, at := frameworkArguments(input), cmd.ArgsLenAtDash(); rest != nil && at >= 0 {
				args, *rest = args[:at], args[at:]
			}
			switch bare := bare.(type) {
			case *tool.List:
				*bare, args = append(*bare, args...), nil
			case *string:
				if len(args) > 1 {
					return fault.New(fault.Usage, "%s takes one %s, and got %d. Put one with spaces in quotes.", t.Name, word, len(args))
				}
				if len(args) == 1 && *bare != "" {
					return fault.New(fault.Usage, "%s takes one %s, and got it both bare and in a flag.", t.Name, word)
				}
				if len(args) == 1 {
					*bare, args = args[0], nil
				}
			}
			if len(args) > 0 && cmd.Flags().Lookup("tests") != nil {
				return fault.New(fault.Usage, "%s takes flags only. Did you mean --tests=%s, or --paths=%[2]s?", t.Name, args[0])
			}
			if len(args) > 0 {
				return fault.New(fault.Usage, "%s takes flags only, and got %q. See `probe %s --help`.", t.Name, args[0], t.Name)
			}
			if tests, ok := input.(*suite.Input); ok {
				if err := in.applyFamiliar(tests); err != nil {
					return err
				}
			}
			if err := in.beginListing(cmd.Flags(), input); err != nil {
				return err
			}
			in.daemonRefused = in.noDaemon && cmd.Flags().Changed("no-daemon")
			return in.runCommand(cmd.Context(), t, input)
		},
	}
	if hyphened := strings.ReplaceAll(t.Name, "_", "-"); hyphened != t.Name {
		cmd.Aliases = []string{hyphened}
	}
	if t.Name == suite.Name {
		cmd.Example = testExamples + "\n\n" + familiarHelp
	}
	if frameworkArguments(input) != nil {
		cmd.Use += " [flags] [-- ARGS for PHPUnit or Pest]"
	}
	if in.relayed == nil {
		in.bindToolFlags(cmd, t, input)
	} else {
		in.unbound[cmd] = func() { in.bindToolFlags(cmd, t, input) }
	}
	return cmd
}

// find returns the command that the arguments name, with its flags. In the daemon, only such a command gets
// its flags, since binding those of all takes longer than a snippet does.
func (in *invocation) find(root *cobra.Command, args ...string) *cobra.Command {
	cmd, _, _ := root.Find(args)
	if bind := in.unbound[cmd]; bind != nil {
		delete(in.unbound, cmd)
		bind()
	}
	return cmd
}

func (in *invocation) bindToolFlags(cmd *cobra.Command, t tool.Tool, input any) {
	bindFlags(cmd.Flags(), input)
	if t.Name == suite.Name {
		cmd.Flags().BoolVar(&in.watching, "watch", false, "run again whenever a file is saved, until Ctrl-C")
		in.familiar.bind(cmd.Flags())
	}
	if t.Name == suite.Name || t.Name == rerunName {
		in.listing.bind(cmd.Flags())
	}
	if t.Place == tool.Coordinator && !t.Resident {
		cmd.Flags().BoolVar(&in.noDaemon, "no-daemon", in.env.Truthy("CI"), "leave no process behind (the default when CI is set)")
		cmd.Flags().BoolVar(&in.cold, "cold", false, "drop everything that is warm first")
		in.bindFleet(cmd)
	}
}

// runCommand answers a command line that has been parsed into a tool's input.
func (in *invocation) runCommand(ctx context.Context, t tool.Tool, input any) error {
	in.command, in.view = t.Name, t.View
	if in.loss != nil {
		return in.lossError()
	}
	if in.relayed != nil && !in.accept(t, input) {
		return errDeclined
	}
	if err := complete(ctx, input, in.stdin); err != nil {
		return err
	}
	if in.watching {
		return in.watch(ctx, t, input.(*suite.Input))
	}
	result, err := in.run(ctx, t, input)
	in.result = &result
	return err
}
