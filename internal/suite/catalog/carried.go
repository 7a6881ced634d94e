package catalog

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/project/tree"
	"probe/internal/runner/worker"
	"probe/internal/suite/workspace"
)

const carriedName = "catalog"

// carried is the copy of the catalog that CI takes to another checkout. It only saves time, so nothing here is an error.
type carried struct {
	path string
	// key has content alone, and so is the same on another machine and in another folder.
	key tree.Hash
}

func carriedIn(ws *workspace.Workspace) carried {
	return carried{ws.Project.WarmFile(carriedName), keyWith(ws, string(tree.HashFile(ws.Settings.Caller.PHP)), string(worker.SourceHash()))}
}

// read returns the catalog under this checkout's own key, or an empty one.
func (c carried) read(key tree.Hash) *Catalog {
	text, _ := bounded.Generated.ReadFile(c.path)
	sum, body, _ := bytes.Cut(text, []byte("\n"))
	var stored Catalog
	if tree.Hash(sum) != tree.HashBytes(body) || json.Unmarshal(body, &stored) != nil || stored.Key != c.key {
		return New(nil, nil, "")
	}
	stored.Key = key
	return stored.indexed()
}

// write puts a checksum on the first line, since a catalog that had lost a file would still be read.
func (c carried) write(fresh *Catalog) {
	stored := *fresh
	stored.Key = c.key
	// A clash quotes PHP's own message, with this checkout's paths.
	if slices.ContainsFunc(stored.Files, func(file Entry) bool { return file.Clash != nil }) {
		return
	}
	body, err := json.Marshal(stored)
	if err != nil {
		return
	}
	text := append([]byte(tree.HashBytes(body)+"\n"), body...)
	if tree.HashFile(c.path) != tree.HashBytes(text) && os.MkdirAll(filepath.Dir(c.path), 0o700) == nil {
		_ = atomicfile.Write(c.path, text, atomicfile.Options{Draft: "draft-" + rand.Text(), Mode: 0o600})
	}
}
