package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"probe/internal/app/daemon"
	"probe/internal/app/term/view"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/results"
)

func (in *invocation) serveCommand() *cobra.Command {
	var runners int
	var store storeFlags
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the daemon in the foreground, for runners on other machines or a team's store",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fault.New(fault.Usage, "serve takes flags only, and got %q. See `probe serve --help`.", args[0])
			}
			var byDefault *int
			if cmd.Flags().Changed("runners") {
				byDefault = &runners
				if runners < 0 || runners > config.MaxRunners {
					return fault.New(fault.Usage, "--runners is %d. Give a number from 0 to %d.", runners, config.MaxRunners)
				}
			}
			if cmd.Flags().Changed("store-listen") && store.data == "" {
				return fault.New(fault.Usage, "--store-listen needs --data, the folder in which the store is kept.")
			}
			return in.serve(cmd.Context(), byDefault, store)
		},
	}
	cmd.Flags().IntVar(&runners, "runners", 0, "calls use `N` local runners unless they say otherwise (default: one for each usable CPU)")
	store.bind(cmd)
	in.bindFleet(cmd)
	return cmd
}

func (in *invocation) serve(ctx context.Context, runners *int, store storeFlags) error {
	cwd, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("read the current folder: %w", err)
	}
	p, err := project.Find(in.project, cwd, in.env)
	isStoreAlone := err != nil && store.data != "" && in.project == "" && !in.network.IsOpen() && fault.From(err).ID == fault.NoProject
	if err != nil && !isStoreAlone {
		return err
	}
	settings, err := config.Load(cmp.Or(p.Root, cwd), in.env)
	if err != nil {
		return err
	}
	if store.data != "" {
		stop, err := in.hostStore(store, settings.Store, cwd)
		if err != nil {
			return err
		}
		defer stop()
		if in.network.Listen == "" {
			// The certificate was the store's alone.
			in.network.Cert, in.network.Key = "", ""
		}
	}
	if isStoreAlone {
		<-ctx.Done()
	} else if err := in.serveProject(ctx, p, cwd, settings, runners); err != nil {
		return err
	}
	in.view = view.Stop()
	in.result = &results.Result{Status: results.Passed, Failures: []results.Failure{}, Value: map[string]bool{"stopped": true}}
	return nil
}

func (in *invocation) serveProject(ctx context.Context, p project.Project, cwd string, settings config.Config, runners *int) error {
	options, err := in.hosting(cwd, settings)
	if err != nil {
		return err
	}
	options.Runners, options.Log = runners, os.Stderr
	return daemon.Foreground(ctx, p, in.env, options, answerRelayed)
}
