// Package runnercli is the probe-runner command line. It also joins a tool to a runner's slots where
// there is no coordinator between them: for a matrix's shard, and for --debug.
package runnercli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"probe/internal/base/buildinfo"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/logging"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/place"
	"probe/internal/runner"
	"probe/jobs"
)

const defaultWait = 5 * time.Minute

var plainName = regexp.MustCompile(`^[\w.-]{0,60}$`)

// Main runs the probe-runner command line and returns its exit code.
func Main(args []string, goJobs runner.GoJobs) int {
	options := runner.Options{GoJobs: goJobs}
	var dir string
	var health bool
	var shard *shardCommand
	command := &cobra.Command{
		Use: "probe-runner", Short: "Run a coordinator's jobs on warm PHP workers",
		Version: buildinfo.Version(), Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if shard.asked {
				return shard.run(cmd.Context(), dir, options.Slots)
			}
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			options.Project, err = findFolder(dir, cwd, os.Environ())
			if err != nil {
				return err
			}
			if health {
				return runner.CheckHealth(options.Project)
			}
			return serve(cmd.Context(), options, os.Environ(), cwd)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&dir, "project", "", "the project's root `DIR`, or an empty folder (default: the nearest folder with composer.json)")
	flags.IntVar(&options.Slots, "slots", min(runtime.GOMAXPROCS(0), config.MaxRunners), "run `N` PHP workers")
	options.Network.Bind(flags)
	flags.StringVar(&options.Name, "name", "", "go by this `NAME`, with a random ending (default: the host's)")
	flags.StringVar(&options.Workspaces, "workspaces", "", "keep the coordinators' files in `DIR` (default: probe/workspaces in the user's cache)")
	flags.BoolVar(&options.ExitWhenDone, "exit-when-done", false, "exit when the run ends")
	flags.DurationVar(&options.Wait, "wait", defaultWait, "with --exit-when-done, also exit after this `DURATION` without a run")
	flags.BoolVar(&health, "health", false, "exit with 0 if a runner of this project on this machine is connected")
	flags.StringVar(&options.Local, "local", "", "the id that the coordinator gave this runner")
	flags.StringVar(&options.Queue, "queue", "", "that coordinator's queue")
	flags.StringVar(&options.Lane, "lane", string(jobs.Batch), "the lane of that queue")
	flags.Lookup("local").Hidden, flags.Lookup("queue").Hidden, flags.Lookup("lane").Hidden = true, true, true
	shard = addShardFlags(flags, args)

	// A write to a dead coordinator must fail, not end the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	command.SetArgs(args)
	err := command.ExecuteContext(ctx)
	if shard.asked {
		return shard.finish(err)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "probe-runner:", err)
		return 2
	}
	return 0
}

// findFolder also takes a folder that holds no project, if it is named, or is the current one and has only a runner's settings.
func findFolder(dir, cwd string, env environ.Env) (project.Project, error) {
	if place.FindRoot(dir, cwd) != "" {
		return project.Find(dir, cwd, env)
	}
	root := project.Absolute(dir, cwd)
	entries, err := os.ReadDir(root)
	isOther := func(entry os.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), ".env") && entry.Name() != config.File
	}
	if err != nil || (dir == "" && slices.ContainsFunc(entries, isOther)) {
		return project.Project{}, fault.New(fault.NoProject, "%s is neither a PHP project nor an empty folder. Give --project one or the other.", root)
	}
	found, err := place.At(root, env)
	return project.Project(found), err
}

// serve checks the options, and takes jobs until the runner is told to stop.
func serve(ctx context.Context, o runner.Options, env environ.Env, cwd string) (err error) {
	o.Network, err = o.Network.Complete(env, cwd)
	if err != nil {
		return err
	}
	switch {
	case o.Local != "":
		return runner.RunLocal(ctx, o, logging.New(os.Stderr, "runner "+o.Local))
	case o.Network.NATS == "":
		return errors.New("name the coordinator with --nats=nats://HOST:PORT, or a plan with --plan. On one machine, `probe` itself starts its own runners")
	case o.Slots < 1 || o.Slots > config.MaxRunners:
		return fmt.Errorf("--slots is %d. Give a number from 1 to %d", o.Slots, config.MaxRunners)
	case !plainName.MatchString(o.Name):
		return fmt.Errorf("--name is %q. Use up to 60 letters, digits, dots, - and _", o.Name)
	case o.Wait <= 0:
		return fmt.Errorf("--wait is %s. Give a duration such as 90s or 5m", o.Wait)
	}
	if o.Workspaces != "" {
		o.Workspaces = project.Absolute(o.Workspaces, cwd)
	}
	return runner.RunRemote(ctx, o, env, cwd, logging.New(os.Stderr, "runner"))
}
