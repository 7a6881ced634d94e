// Command checks times a kept browser against a first call, and each wrapped program against running it directly, with the daemon up.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/bench/internal/harness"
)

const (
	keptTarget = 4.0
	// A wrapped program may cost a twentieth more, or slack if that is larger.
	slack = 25 * time.Millisecond
	// thinking is the pause between an agent's calls, in which Probe opens the next browser context.
	thinking = 500 * time.Millisecond
	page     = `<h1></h1><script>document.querySelector('h1').textContent = 'Hello ' + 'world'</script>`
)

type bench struct {
	probe, app string
	env        []string
	rounds     int
	missed     bool
}

func main() {
	var b bench
	flag.StringVar(&b.probe, "probe", "bin/probe", "the probe `binary`")
	flag.IntVar(&b.rounds, "rounds", 15, "time each side `N` times")
	flag.Parse()
	harness.Main("checks", func(ctx context.Context) (err error) {
		b.probe, err = harness.FindProbe(b.probe)
		if err != nil {
			return err
		}
		b.app, err = os.MkdirTemp("", "probe-checks-")
		if err != nil {
			return err
		}
		defer func() {
			_, stopErr := b.time(context.WithoutCancel(ctx), b.probe, "stop")
			err = errors.Join(err, stopErr, os.RemoveAll(b.app))
		}()
		return b.run(ctx)
	})
}

func (b *bench) run(ctx context.Context) error {
	lean := filepath.Join(harness.DevCache(), "lean/bin/lean")
	b.env = harness.Environ("PROBE_LEAN=" + lean)
	err := os.Symlink(filepath.Join(harness.DevCache(), "typescript/node_modules"), filepath.Join(b.app, "node_modules"))
	for name, text := range map[string]string{
		"composer.json": "{}",
		"tsconfig.json": `{"compilerOptions": {"strict": true, "skipLibCheck": true, "target": "es2020", "module": "preserve", "types": []}}`,
		"Cart.vue":      `<script setup lang="ts">const count: number = 2</script><template>{{ count }}</template>`,
		"abs.dfy":       "method Abs(x: int) returns (y: int) ensures y >= 0 { y := if x < 0 then -x else x; }",
		"sum.lean":      "theorem comm (a b : Nat) : a + b = b + a := by omega",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(b.app, name), []byte(text), 0o600))
	}
	err = errors.Join(err, b.browser(ctx),
		b.wrapped(ctx, []string{"node_modules/.bin/vue-tsc", "--noEmit"}, "type_check"),
		b.wrapped(ctx, []string{"dafny", "-compile:0", "abs.dfy"}, "formal_check", "abs.dfy"),
		b.wrapped(ctx, []string{lean, "sum.lean"}, "formal_check", "sum.lean"),
	)
	if err == nil && b.missed {
		return harness.ErrMissed
	}
	return err
}

func (b *bench) time(ctx context.Context, command ...string) (time.Duration, error) {
	began := time.Now()
	_, err := harness.Run(ctx, b.app, b.env, command[0], command[1:]...)
	return time.Since(began), err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2].Round(time.Millisecond)
}

func (b *bench) report(met bool, format string, args ...any) {
	b.missed = b.missed || !met
	fmt.Printf("%s: %s\n", fmt.Sprintf(format, args...), map[bool]string{true: "met", false: "MISSED"}[met])
}

func (b *bench) browser(ctx context.Context) error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(page)) }))
	defer server.Close()
	var first, kept, hurried []time.Duration
	for range (b.rounds + 2) / 3 {
		if _, err := b.time(ctx, b.probe, "stop"); err != nil {
			return err
		}
		for i, times := range []*[]time.Duration{&first, &kept, &kept, &hurried} {
			if i == 1 || i == 2 {
				time.Sleep(thinking)
			}
			took, err := b.time(ctx, b.probe, "probe_browser", server.URL, "--contains=Hello world")
			*times = append(*times, took)
			if err != nil {
				return err
			}
		}
	}
	ratio := func(times []time.Duration) float64 { return float64(median(first)) / float64(median(times)) }
	b.report(ratio(kept) >= keptTarget, "browser: first %s, kept %s, %.1fx (target %.0fx; with no pause before it %s, %.1fx)",
		median(first), median(kept), ratio(kept), keptTarget, median(hurried), ratio(hurried))
	// The other checks meet a daemon, as they do once a test has run, but no browser.
	if _, err := b.time(ctx, b.probe, "stop"); err != nil {
		return err
	}
	_, err := b.time(ctx, b.probe, "ui")
	return err
}

// wrapped takes the median of the differences within pairs, whose order alternates.
func (b *bench) wrapped(ctx context.Context, direct []string, args ...string) error {
	var plain, extra []time.Duration
	for round := range b.rounds + 1 {
		var took [2]time.Duration
		for _, side := range []int{round % 2, 1 - round%2} {
			var err error
			took[side], err = b.time(ctx, [][]string{direct, append([]string{b.probe}, args...)}[side]...)
			if err != nil {
				return err
			}
		}
		if round > 0 {
			plain, extra = append(plain, took[0]), append(extra, took[1]-took[0])
		}
	}
	allowed := max(slack, median(plain)/20).Round(time.Millisecond)
	b.report(median(extra) <= allowed, "%s: %s directly, and %s more through Probe (target %s)", filepath.Base(direct[0]), median(plain), median(extra), allowed)
	return nil
}
