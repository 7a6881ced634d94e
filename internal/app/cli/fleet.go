package cli

import (
	"github.com/spf13/cobra"

	"probe/internal/app/daemon"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/fleet"
)

// bindFleet adds the flags that make this process a coordinator that other machines can serve.
func (in *invocation) bindFleet(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.network.Listen, "listen", "", "let runners join at `HOST:PORT`; beyond loopback, set "+fleet.TokenVariable)
	in.network.Bind(cmd.Flags())
	cmd.Flags().DurationVar(&in.wait, "wait", 0, "give up after this `DURATION` without a fit runner (default 1m)")
}

// hosting returns the options for a coordinator that this process hosts, from the flags, variables and settings.
func (in *invocation) hosting(cwd string, settings config.Config) (coord.Options, error) {
	options := coord.Options{Wait: settings.FleetWait, Name: settings.FleetName}
	if in.wait < 0 {
		return options, fault.New(fault.Usage, "--wait is %s. Give a duration such as 90s or 5m.", in.wait)
	} else if in.wait > 0 {
		options.Wait = in.wait
	}
	var err error
	options.Network, err = in.network.Complete(in.fleetVariables(), cwd)
	if err == nil && !options.Network.IsOpen() && (in.network != (fleet.Network{}) || in.wait != 0) {
		err = fault.New(fault.Usage, "--wait, --creds and the TLS flags need --listen or --nats.")
	}
	return options, err
}

// fleetVariables is the environment from which the network is read. plan ignores the variable that names a broker:
// a CI system may set it for every job, and a matrix is for jobs that cannot reach one.
func (in *invocation) fleetVariables() environ.Env {
	if in.command == "plan" {
		return in.env.Keep(func(name string) bool { return name != fleet.NATSVariable })
	}
	return in.env
}

// placeOf decides whether a call that needs a coordinator gets its own, and whether it joins one that `serve` runs.
func (in *invocation) placeOf(p project.Project) (here, served bool) {
	if in.network != (fleet.Network{}) || in.daemonRefused {
		return true, false
	}
	if daemon.IsServed(p) {
		return false, true
	}
	return in.noDaemon || in.fleetVariables().Get(fleet.NATSVariable) != "", false
}
