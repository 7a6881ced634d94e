package coord

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/task"
	"probe/internal/protocol/transfer"
	"probe/jobs"
)

// editedFiles are files of which one has changed, unless the error is nil.
type editedFiles struct{ err error }

func (f editedFiles) Pack([]byte) ([]byte, error) { return nil, f.err }
func (f editedFiles) Changed() error              { return f.err }

// dispatchToRunner gives one job to a runner that fetches for that long first, in a run that waits that long for a runner.
func dispatchToRunner(t *testing.T, files Files, fetching, wait time.Duration) error {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p := project.Project{Root: t.TempDir(), Home: t.TempDir()}
	defer func() { check(os.RemoveAll(p.RuntimeDir())) }()
	c, err := Start(t.Context(), p, buildinfo.Install{}, Options{Network: fleet.Network{Listen: "127.0.0.1:0"}, Wait: wait})
	check(err)
	defer c.Stop()
	joining, err := fleet.Network{NATS: c.Address()}.Options(p, fleet.Name(p, ""))
	check(err)
	queue, err := jobs.Connect(t.Context(), joining)
	check(err)
	defer queue.Close()

	ctx, stop := context.WithCancel(t.Context())
	var runner sync.WaitGroup
	defer runner.Wait()
	defer stop()
	runner.Go(func() {
		_ = queue.Serve(ctx, jobs.Runner{
			ID: "far", Lane: jobs.Batch, Slots: []jobs.Handler{func(context.Context, jobs.Job, jobs.Sink) error { return nil }},
			Admit: func(_ context.Context, _ jobs.Offer, fetch jobs.Source) error {
				time.Sleep(fetching)
				_, err := fetch(nil)
				return err
			},
		})
	})
	run, err := c.Begin(ctx, "run", task.Caller{}, 0)
	check(err)
	defer run.End()
	run.Admit(transfer.Summary{}, files)
	return run.Dispatch([]dispatch.Work{{Kind: "any", Result: func(json.RawMessage) error { return nil }}})
}

func TestRunnerThatIsFetchingIsWaitedFor(t *testing.T) {
	t.Parallel()
	if err := dispatchToRunner(t, editedFiles{}, 4*time.Second, 2*time.Second); err != nil {
		t.Error(err)
	}
}

func TestEditBeforeAnyRunnerHasTheFileEndsTheRun(t *testing.T) {
	t.Parallel()
	err := dispatchToRunner(t, editedFiles{errors.New("a.php has changed")}, 0, time.Minute)
	if err == nil || fault.From(err).ID != fault.Changed {
		t.Errorf("got %v", err)
	}
}
