package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"probe/internal/base/fault"
	"probe/internal/tools/snippet"
)

// toolFlag names a command as in --tool=NAME.
const toolFlag = "tool"

// commandFlags are the commands that may be spelled as a flag, as in --status.
func commandFlags() []string { return []string{"status", "stop", "benchmark", "version"} }

// addShorthandFlags gives the root the flags that stand for a command. It also learns which of a snippet's flags
// take no value, so that the word after one of them is not mistaken for its value.
func (in *invocation) addShorthandFlags(root *cobra.Command) {
	flags := pflag.NewFlagSet("shorthands", pflag.ContinueOnError)
	flags.String(toolFlag, "", "")
	for _, name := range commandFlags() {
		flags.Bool(name, false, "")
	}
	in.find(root, snippet.Name).Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal != "" {
			flags.Bool(flag.Name, false, "")
		}
	})
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.Flags().AddFlagSet(flags)
}

// runShorthand is the root's own action, for a command line that names no command. If it stands for one, that
// command gets the same arguments.
func (in *invocation) runShorthand(root *cobra.Command, args []string) error {
	flags := root.Flags()
	// The other flags are the command's to judge.
	flags.ParseErrorsAllowlist.UnknownFlags = true
	if err := flags.Parse(args); err != nil {
		return flagError(root, err)
	}
	name, spelledBy := shorthandFor(flags)
	if name == "" {
		return in.withoutCommand(root)
	}
	command := in.find(root, name)
	if command == root {
		_, err := in.tools.Find(name)
		return err
	}
	if spelledBy != nil {
		command.Flags().AddFlag(spelledBy)
	}
	root.SetArgs(append([]string{name}, args...))
	return root.Execute()
}

// shorthandFor returns the command that the parsed arguments stand for, if any, and the flag that says so, if one does.
func shorthandFor(flags *pflag.FlagSet) (command string, spelledBy *pflag.Flag) {
	if flag := flags.Lookup(toolFlag); flag.Changed {
		return flag.Value.String(), flag
	}
	for _, name := range commandFlags() {
		if isOn(flags, name) {
			return name, flags.Lookup(name)
		}
	}
	switch bare := flags.NArg() > 0; {
	case bare && (flags.ArgsLenAtDash() == 0 || strings.ContainsAny(flags.Arg(0), " \t\n;(")):
		// No command's name looks like PHP.
		return snippet.Name, nil
	case !bare && isOn(flags, "cold"):
		return "cold", flags.Lookup("cold")
	}
	return "", nil
}

func isOn(flags *pflag.FlagSet, name string) bool {
	on, _ := flags.GetBool(name)
	return on
}

// withoutCommand answers a command line that neither names a command nor stands for one.
func (in *invocation) withoutCommand(root *cobra.Command) error {
	flags := root.Flags()
	if isOn(flags, "help") {
		return root.Help()
	}
	if flags.NArg() > 0 {
		_, err := in.tools.Find(flags.Arg(0))
		return err
	}
	if in.screen != nil {
		fmt.Fprint(in.stderr, root.UsageString(), "\n")
	}
	return fault.New(fault.Usage, "Name a command, as in `probe-coord run_affected`. `probe-coord --help` lists them.")
}
