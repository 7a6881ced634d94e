package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Probe is probe-coord, as it is called in one project.
type Probe struct {
	Binary, Dir string
	// Env is the whole environment.
	Env []string
}

// FindProbe returns the absolute path of probe-coord.
func FindProbe(name string) (string, error) {
	path, err := FindProgram(name)
	if err != nil {
		return "", fmt.Errorf("run make build: %w", err)
	}
	return path, nil
}

// Ask makes a call that must pass, and decodes its result's value unless that is nil.
func (p Probe) Ask(ctx context.Context, value any, args ...string) error {
	output, err := Run(ctx, p.Dir, p.Env, p.Binary, args...)
	if err != nil {
		return err
	}
	return Passed(output, value)
}

// Passed decodes the value of a result, which must be green.
func Passed(output []byte, value any) error {
	result := struct {
		Status string
		Value  any
	}{Value: value}
	if err := json.Unmarshal(output, &result); err != nil {
		return fmt.Errorf("reading Probe's result %q: %w", Tail(output), err)
	}
	if result.Status != "passed" {
		return fmt.Errorf("the call did not pass: %s", Tail(output))
	}
	return nil
}

// Stop ends the daemon. It has its own deadline, because it must also run after an interrupt.
func (p Probe) Stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return p.Ask(ctx, nil, "stop")
}

// Close drops the project's test databases and ends the daemon. It has its own deadline, because it must also run after an interrupt.
func (p Probe) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	// This fails in an app that does not boot, or whose server is down. A later prune drops what is left.
	_ = p.Ask(ctx, nil, "prune", "--all")
	return p.Stop()
}
