package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// cacheVersion is part of every key. Raise it when a plain run would answer differently.
const cacheVersion = "2"

// A cache is the folder that keeps what plain runs have shown of one app, with its packages and PHP.
type cache string

func openCache(ctx context.Context, folder string, a *app) (cache, error) {
	fingerprint, err := a.fingerprint(ctx)
	if err != nil {
		return "", err
	}
	own := filepath.Join(folder, digest(cacheVersion, fingerprint)[:16])
	return cache(own), os.MkdirAll(own, 0o755)
}

func (c cache) entry(key string) string { return filepath.Join(string(c), digest(key)+".json") }

// get reports whether the key has a value.
func (c cache) get(key string, value any) bool {
	data, err := os.ReadFile(c.entry(key))
	return err == nil && json.Unmarshal(data, value) == nil
}

// put renames the entry into place, as several checkouts share the cache.
func (c cache) put(key string, value any) error {
	temp, err := os.CreateTemp(string(c), "partial-")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(temp).Encode(value), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), c.entry(key))
}

func (c cache) forget(key string) { _ = os.Remove(c.entry(key)) }
