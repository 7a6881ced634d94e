// Command crowd has several clients send many snippets at once. It fails unless each gets its own
// right answer, and the memory of the daemon and all its processes stays flat. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"time"

	"probe/bench/internal/harness"
)

const (
	clients  = 8
	snippets = 2000
	// warmUp lets heaps and caches reach their working size.
	warmUp = 600
	// Memory may grow by a twentieth, and by slack for a collected heap's rise and fall.
	slackKB = 4096

	// Each snippet must find its own row, and no other's.
	code = `App\Models\User::factory()->create(['name' => 'n%d']); return App\Models\User::pluck('name')->join(',');`
)

type crowd struct{ harness.Probe }

func main() {
	var c crowd
	flag.StringVar(&c.Dir, "app", "examples/shop", "the installed Laravel `project`")
	flag.StringVar(&c.Binary, "probe", "bin/probe-coord", "the probe-coord `binary`")
	php := flag.String("php", "php", "the PHP `binary`")
	flag.Parse()
	harness.Main("crowd", func(ctx context.Context) (err error) {
		c.Binary, err = harness.FindProbe(c.Binary)
		if err != nil {
			return err
		}
		home, err := os.MkdirTemp("", "probe-crowd-")
		if err != nil {
			return err
		}
		// Each snippet hashes a password, which at the usual cost would be nearly all of its time.
		c.Env = harness.Environ("PROBE_PHP="+*php, "PROBE_HOME="+home, "BCRYPT_ROUNDS=4")
		defer func() {
			err = errors.Join(err, c.Stop(), os.RemoveAll(home))
		}()
		return c.measure(ctx)
	})
}

func (c crowd) measure(ctx context.Context) error {
	before, err := c.memoryAfter(ctx, warmUp)
	if err != nil {
		return err
	}
	began := time.Now()
	after, err := c.memoryAfter(ctx, snippets)
	if err != nil {
		return err
	}
	fmt.Printf("%d right answers for %d clients in %s; memory went from %.1f to %.1f MB\n",
		snippets, clients, time.Since(began).Round(100*time.Millisecond), float64(before)/1024, float64(after)/1024)
	if after > before+before/20+slackKB {
		return harness.ErrMissed
	}
	return nil
}

// memoryAfter sends that many snippets, and returns the kilobytes that the daemon's processes then hold.
func (c crowd) memoryAfter(ctx context.Context, count int) (int, error) {
	errs := make([]error, clients)
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			for n := client; n < count && errs[client] == nil; n += clients {
				var got string
				errs[client] = c.Ask(ctx, &got, fmt.Sprintf(code, n))
				if errs[client] == nil && got != fmt.Sprint("n", n) {
					errs[client] = fmt.Errorf("snippet %d answered %q", n, got)
				}
			}
		})
	}
	group.Wait()
	var status struct{ PID int }
	if err := errors.Join(append(errs, c.Ask(ctx, &status, "status"))...); err != nil {
		return 0, err
	}
	// The daemon, its runner, the warm PHP and the booted app.
	family, err := harness.Lineage(status.PID, 4)
	total := 0
	for _, pid := range family {
		resident, readErr := harness.ProcessField(pid, "VmRSS")
		total, err = total+resident, errors.Join(err, readErr)
	}
	return total, err
}
