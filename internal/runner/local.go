package runner

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"go.uber.org/zap"

	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/jobs"
)

// RunLocal serves the coordinator that started this process, and stops when that closes its pipe.
func RunLocal(ctx context.Context, options Options, log *zap.Logger) error {
	if jobs.Lane(options.Lane) == jobs.Interactive {
		return runInteractive(ctx, options, log)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	coordinator := supervisedBy(os.Stdin, os.Stdout, stop)
	slot, release, err := claimSlot(options.Project, jobs.Lane(options.Lane))
	if err != nil {
		return err
	}
	defer release()
	joining, err := options.Network.Options(options.Project, options.Queue)
	if err != nil {
		return err
	}
	queue, err := jobs.Connect(ctx, joining)
	if err != nil {
		log.Warn("waiting for the broker", zap.Error(options.Network.Explain(err)))
	}
	for ; err != nil && ctx.Err() == nil; queue, err = jobs.Connect(ctx, joining) {
		pause(ctx, connectEvery)
	}
	if err != nil {
		return nil //nolint:nilerr // It was told to stop.
	}
	defer queue.Close()
	err = coordinator.say(task.Supervision{Ready: true})
	if err == nil {
		err = queue.Serve(ctx, jobs.Runner{
			ID: options.Local, Lane: jobs.Lane(options.Lane), Slots: []jobs.Handler{handler(slot, coordinator.callerOf, log)},
			Admit: func(_ context.Context, offer jobs.Offer, _ jobs.Source) error {
				var terms fleet.Terms
				if json.Unmarshal(offer.Terms, &terms) != nil || terms.Coordinator == "" || !strings.HasSuffix(options.Local, terms.Coordinator) {
					return jobs.ErrNotMine
				}
				return nil
			},
		})
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
