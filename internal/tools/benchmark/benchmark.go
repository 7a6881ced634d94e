// Package benchmark is the benchmark tool: what a trivial snippet costs in this project, by each way of sending it.
package benchmark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/tool"
	"probe/results"
)

const (
	defaultSamples = 20
	maxSamples     = 10000
	targetMS       = 150

	code    = "return 1;"
	request = `{"tool":"probe","code":"` + code + `"}` + "\n"
)

// Input is the arguments of benchmark.
type Input struct {
	Samples *int `json:"samples,omitempty" help:"time 'N' warm calls of each kind (default 20)"`
}

// Value has milliseconds.
type Value struct {
	// Cold is a command that starts the daemon and boots the app, and Process one that finds them warm.
	Cold          float64 `json:"cold_ms"`
	ProcessMedian float64 `json:"process_median_ms"`
	ProcessMin    float64 `json:"process_min_ms"`
	ProcessP95    float64 `json:"process_p95_ms"`
	// ShellMedian is that of nc, and 0 without one that knows Unix sockets.
	ShellMedian float64 `json:"shell_median_ms,omitempty"`
	// Roundtrip is a request on the socket from a running process.
	RoundtripMedian float64 `json:"roundtrip_median_ms"`
	RoundtripMin    float64 `json:"roundtrip_min_ms"`
	Samples         int     `json:"samples"`
	Target          int     `json:"target_ms"`
	MetTarget       bool    `json:"met_target"`
	PHP             string  `json:"php"`
}

// Check reports bad input.
func Check(_ *tool.Call, in Input) error {
	if in.Samples != nil && (*in.Samples < 1 || *in.Samples > maxSamples) {
		return fault.New(fault.Usage, "--samples is %d. Give a number from 1 to %d.", *in.Samples, maxSamples)
	}
	return nil
}

// meter makes calls as a user would.
type meter struct {
	ctx     context.Context
	call    *tool.Call
	self    string
	samples int
	// err is the first thing that went wrong, after which nothing more is done.
	err error
}

// Measure answers one call of benchmark.
func Measure(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	install, err := buildinfo.Current()
	if err == nil {
		err = Check(call, in)
	}
	if err != nil {
		return results.Result{}, err
	}
	client := call.Env.LookPath(filepath.Join(filepath.Dir(install.Coordinator), "probe"), call.Cwd)
	m := &meter{ctx: ctx, call: call, self: cmp.Or(client, install.Coordinator), samples: defaultSamples}
	if in.Samples != nil {
		m.samples = *in.Samples
	}
	value := m.measure()
	if m.err != nil {
		return results.Result{}, m.err
	}
	return results.Result{Status: results.Passed, Value: value, Spread: true}, nil
}

func (m *meter) measure() Value {
	value := Value{Samples: m.samples, Target: targetMS}
	var status struct{ Socket string }
	m.command(nil, "cold")
	if m.call.Env.Truthy("CI") {
		defer m.leaveNoDaemon()
	}
	snippet := func() { m.command(nil, "probe", code) }
	value.Cold = m.time(1, snippet)[0]
	m.command(&value.PHP, "probe", "return PHP_VERSION;")
	m.command(&status, "status")

	process := m.time(m.samples, snippet)
	value.ProcessMedian, value.ProcessMin, value.ProcessP95 = median(process), process[0], process[(len(process)*95+99)/100-1]
	roundtrip := m.time(m.samples, func() { m.roundtrip(status.Socket) })
	value.RoundtripMedian, value.RoundtripMin, value.MetTarget = median(roundtrip), roundtrip[0], value.ProcessMedian < targetMS
	if nc := m.call.Env.LookPath("nc", m.call.Cwd); nc != "" && m.err == nil {
		shell := m.time(m.samples, func() { m.read(m.execute(request, nc, "-U", status.Socket), nil) })
		if m.err == nil {
			value.ShellMedian = median(shell)
		}
		m.err = m.ctx.Err()
	}
	return value
}

// leaveNoDaemon does so also after an error or an interrupt.
func (m *meter) leaveNoDaemon() {
	last := meter{ctx: context.WithoutCancel(m.ctx), call: m.call, self: m.self}
	last.command(nil, "cold")
	m.err = cmp.Or(m.err, last.err)
}

// time returns sorted durations.
func (m *meter) time(samples int, action func()) []float64 {
	times := make([]float64, samples)
	for i := 0; i < samples && m.err == nil; i++ {
		began := time.Now()
		action()
		times[i] = math.Round(time.Since(began).Seconds()*1e5) / 100
	}
	slices.Sort(times)
	return times
}

func median(sorted []float64) float64 { return sorted[len(sorted)/2] }

func (m *meter) command(value any, args ...string) {
	if m.err == nil {
		m.read(m.execute("", m.self, append(args, "--json", "--project="+m.call.Project.Root)...), value)
	}
}

// execute leaves it to the output to say whether the program did its job.
func (m *meter) execute(stdin, program string, args ...string) []byte {
	cmd := exec.CommandContext(m.ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.call.Cwd, m.call.Env.Keep(func(name string) bool { return name != "CI" }), strings.NewReader(stdin)
	output, _ := cmd.Output()
	return output
}

func (m *meter) roundtrip(socket string) {
	conn, err := new(net.Dialer).DialContext(m.ctx, "unix", socket)
	if err != nil {
		m.err = fmt.Errorf("reach the daemon: %w", err)
		return
	}
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, request)
	answer, _ := io.ReadAll(conn)
	m.read(answer, nil)
}

// read takes a green answer's value.
func (m *meter) read(answer []byte, value any) {
	result, err := results.Parse(answer)
	switch {
	case m.ctx.Err() != nil:
		m.err = m.ctx.Err()
	case err != nil:
		m.err = fmt.Errorf("a call answered with %q", bytes.TrimSpace(answer))
	case result.Status == results.Failed:
		m.err = fault.New(fault.Benchmark, "A trivial snippet fails, so there is nothing to time. %s", result.Failures[0].Message)
	case result.Status != results.Passed:
		m.err = fault.New(fault.ID(result.Failures[0].ID), "%s", result.Failures[0].Message)
	case value != nil:
		raw, _ := result.Value.(json.RawMessage)
		m.err = json.Unmarshal(raw, value)
	}
}
