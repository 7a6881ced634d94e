// Package cli is the probe-coord command line. Its commands and flags derive from the tool registry.
//
// Every call ends in one result: drawn for a person on a terminal, and otherwise exactly one JSON
// object on stdout. The exit code always agrees with its status. --watch is a series of such calls,
// and --testdox and --teamcity ask for text wherever it goes.
//
// The daemon runs this code too, for the probe binary. So the way from the arguments to a tool, and from its
// result to the output, takes the folder, variables and streams from the invocation, never from package os.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"probe/internal/app/daemon"
	"probe/internal/app/registry"
	"probe/internal/app/relay"
	"probe/internal/app/term"
	"probe/internal/app/term/view"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/fleet"
	"probe/internal/tool"
	"probe/results"
)

// invocation is one run of the program.
type invocation struct {
	env   environ.Env
	tools tool.Registry
	// These are the caller's, and not this process's, if the call was relayed.
	getwd          func() (string, error)
	stdin          tool.Stdin
	stdout, stderr io.Writer
	// limits is nil if the call was relayed.
	limits func() environ.Limits
	// relayed is set in the daemon, for a call of the probe binary. loss is set in probe-coord, if such a call got no answer.
	relayed *daemon.Relayed
	loss    *relay.Loss
	// screen is nil when the output is JSON.
	screen *term.Screen
	// watcher is nil when nobody wants progress.
	watcher func(tool.Progress)
	umask   int
	// session names an MCP connection.
	session string
	// unbound has the commands that have not got their flags yet, each with what gives them.
	unbound map[*cobra.Command]func()

	project        string
	cold, noDaemon bool
	watching       bool
	familiar       familiarFlags
	listing        listing
	// json means that --json was given.
	json bool
	// daemonRefused means that --no-daemon was given, and is not just the default.
	daemonRefused bool
	network       fleet.Network
	wait          time.Duration
	// command is the name of the tool that was called, and view shows its result.
	command string
	view    tool.View
	// result stays empty when only help was asked for, and when a watch is interrupted.
	result *results.Result
	// exitCode is that of a command without a result.
	exitCode int
}

// Main runs the command line and returns the exit code.
func Main(args []string) int {
	began := time.Now()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	in := &invocation{
		env: os.Environ(), umask: environ.Umask(), limits: environ.TakeLimits, tools: new(registry.Host).Tools(), view: view.Failures(),
		getwd: os.Getwd, stdin: tool.Stdin{Reader: os.Stdin, IsTerminal: xterm.IsTerminal(syscall.Stdin)}, stdout: os.Stdout, stderr: os.Stderr,
	}
	in.loss, args = relay.CutLoss(args)
	if in.loss != nil {
		began = in.loss.Began
	}
	if !wantsJSON(args) {
		in.screen = term.Open(os.Stdout, in.env)
	}
	return in.execute(ctx, args, began)
}

// execute answers the command line, and returns the exit code.
func (in *invocation) execute(ctx context.Context, args []string, began time.Time) int {
	in.json = wantsJSON(args)
	if hasSwitch(args, teamcityFlag) && !in.json {
		in.beginTeamCity()
	} else if in.screen != nil {
		in.watcher = in.screen.Progress
	}
	root := in.root()
	root.SetOut(in.stdout)
	root.SetErr(in.stderr)
	if in.relayed == nil {
		addHelp(root)
		args = in.prepareCompletion(root, args)
	}
	in.find(root, args...)
	// Given nil, cobra would take this process's own arguments.
	root.SetArgs(append([]string{}, args...))
	if err := root.ExecuteContext(ctx); err != nil {
		failed := fault.Result(err)
		in.result = &failed
	}
	if in.result == nil {
		return in.exitCode
	}
	in.result.DurationMS = time.Since(began).Milliseconds()
	in.listing.finish(*in.result)
	if err := errors.Join(in.print(*in.result), in.listing.flush()); err != nil {
		return relay.Unwritten(in.stderr, err)
	}
	in.annotate(*in.result)
	return in.result.Status.ExitCode()
}

func (in *invocation) print(result results.Result) error {
	if in.screen != nil {
		return in.screen.Finish(in.view, result)
	}
	text, err := result.JSON()
	if err == nil {
		_, err = in.stdout.Write(append(text, '\n'))
	}
	return err
}

func (in *invocation) root() *cobra.Command {
	root := &cobra.Command{
		Use:          "probe",
		SilenceUsage: true, SilenceErrors: true, Args: cobra.ArbitraryArgs,
		// It parses them itself, so that it can hand the same arguments on, --help included.
		DisableFlagParsing: true, RunE: in.runShorthand,
		Annotations: map[string]string{relayable: "yes"}, PersistentPreRunE: in.declineUnlessRelayable,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&in.project, "project", "", "the project's root `DIR` (default: the nearest folder with composer.json)")
	flags.Bool("json", false, "print one JSON object, also on a terminal")
	root.SetFlagErrorFunc(flagError)
	in.addTools(root)
	in.addDailyCommands(root)
	in.addShorthandFlags(root)
	root.AddCommand(in.serveCommand(), in.mcpCommand(), in.initCommand(), in.storeKeyCommand(), &cobra.Command{Use: daemon.Command, Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error {
		p, err := project.Find(in.project, "/", in.env)
		if err != nil {
			return err
		}
		return daemon.Detached(cmd.Context(), p, in.env, answerRelayed)
	}})
	return root
}
