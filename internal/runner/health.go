package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"probe/internal/project"
)

const (
	healthEvery = time.Second
	healthyFor  = 5 * time.Second
)

func healthFile(p project.Project) string { return filepath.Join(p.RuntimeDir(), "connected") }

// reportHealth touches a file for as long as the runner is connected, until the function that it returns is called.
func reportHealth(p project.Project, connected func() bool) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() {
		for alive := true; alive; alive = pause(ctx, healthEvery) {
			if connected() {
				// A failure shows as ill health.
				_ = os.WriteFile(healthFile(p), []byte("yes\n"), 0o600)
			}
		}
		_ = os.Remove(healthFile(p))
	})
	return func() {
		cancel()
		group.Wait()
	}
}

// CheckHealth returns an error unless a runner of the project on this machine is connected to a broker.
func CheckHealth(p project.Project) error {
	if info, err := os.Stat(healthFile(p)); err != nil || time.Since(info.ModTime()) > healthyFor {
		return errors.New("no runner of this project is connected to a broker")
	}
	return nil
}
