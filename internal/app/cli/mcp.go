package cli

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"probe/internal/app/mcpserver"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/internal/tool/lastrun"
	"probe/results"
)

func (in *invocation) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve every tool to a coding agent, over MCP on stdin and stdout",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fault.New(fault.Usage, "mcp takes only --project, and got %q.", args[0])
			}
			// An agent in CI makes many calls too, so there is a daemon whatever CI says.
			session := invocation{
				env: in.env, tools: in.tools, project: in.project, umask: in.umask, session: lastrun.NewID(),
				getwd: in.getwd, limits: sync.OnceValue(environ.ReadLimits),
			}
			err := mcpserver.Serve(cmd.Context(), in.tools, func(ctx context.Context, t tool.Tool, input any, watcher func(tool.Progress)) (results.Result, error) {
				if debugs(input) {
					return results.Result{}, fault.New(fault.Usage, "debug needs a terminal. Run `probe-coord %s --debug` in one.", t.Name)
				}
				call := session
				call.command, call.watcher = t.Name, watcher
				return call.run(ctx, t, input)
			})
			if err != nil {
				// Stdout is the protocol's.
				fmt.Fprintln(os.Stderr, "probe-coord mcp:", err)
				in.exitCode = results.Error.ExitCode()
			}
			return nil
		},
	}
}
