package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"probe/bench/internal/harness"
)

// A teamStore is one that `serve` hosts on loopback.
type teamStore struct {
	// reader and writer are the variables that each needs.
	reader, writer []string
	stop           func()
}

func startStore(ctx context.Context, probe, scratch string) (teamStore, error) {
	var key struct{ Public, Secret string }
	if err := (harness.Probe{Binary: probe, Dir: scratch, Env: harness.EnvironWithoutSettings()}).Ask(ctx, &key, "store_key"); err != nil {
		return teamStore{}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return teamStore{}, err
	}
	address := listener.Addr().String()
	_ = listener.Close()

	reader := []string{"PROBE_STORE=nats://" + address, "PROBE_STORE_WRITERS=" + key.Public}
	server := exec.Command(probe, "serve", "--data="+filepath.Join(scratch, "store"), "--store-listen="+address)
	server.Dir, server.Env = scratch, harness.EnvironWithoutSettings(reader...)
	if err := server.Start(); err != nil {
		return teamStore{}, err
	}
	store := teamStore{reader: reader, writer: slices.Concat(reader, []string{"PROBE_STORE_KEY=" + key.Secret}), stop: func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	}}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			_ = connection.Close()
			return store, nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			store.stop()
			return teamStore{}, fmt.Errorf("the store does not listen: %w", err)
		}
	}
}
