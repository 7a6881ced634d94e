// Package images carries SQLite database images from one CI job to the next.
//
// An image has rows, and fast hashes of settings, and either may give a secret away. So the cache holds it encrypted,
// under a key that is made of all that the migrations could have read. Only a job that has the same files and
// variables can open it, and that job could make the image itself. The key also checks the packages' files by content.
// The PHP side checks every other input at each use, as for any image. Nothing here is an error, since it only saves time.
package images

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/base/atomicfile"
	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/runner/worker"
	"probe/internal/suite/workspace"
)

// maxBytes bounds all carried images together.
const maxBytes = 64 << 20

// parcel is the file in the cache.
type parcel struct {
	// Files and Variables name what the key is made of.
	Files     []string `json:"files"`
	Variables []string `json:"variables"`
	// Sealed is the images by their names, as JSON, encrypted.
	Sealed []byte `json:"sealed"`
}

// Carrier serves one call.
type Carrier struct {
	ws *workspace.Workspace
	// restored names the images that came from the cache.
	restored []string
}

// Restore puts the cache's images where runners find them, unless there is a usable one already.
func Restore(ws *workspace.Workspace) *Carrier {
	c := &Carrier{ws: ws}
	if !slices.ContainsFunc(c.names(), func(name string) bool { return c.read(name).hasSamePackages() }) {
		c.restore()
	}
	return c
}

func (c *Carrier) restore() {
	var p parcel
	text, _ := (2 * bounded.Limit(maxBytes)).ReadFile(c.path())
	if json.Unmarshal(text, &p) != nil {
		return
	}
	// PHP has a package's ctime in seconds, so it must be from an earlier second than any write that the key misses.
	settled := time.Now().Add(-tree.Lag).Unix()
	var images map[string][]byte
	plain, err := c.cipher(p, hashes(p.Files)).Open(nil, nil, p.Sealed, nil)
	if err != nil || json.Unmarshal(plain, &images) != nil || os.MkdirAll(c.ws.Project.PreparedDir(), 0o700) != nil {
		return
	}
	for name, stored := range images {
		restamped, ok := parse(stored).restamped(settled)
		if ok && write(filepath.Join(c.ws.Project.PreparedDir(), filepath.Base(name)), restamped) == nil {
			c.restored = append(c.restored, name)
		}
	}
}

// Save replaces the cache's images, if the call has made one that may be carried.
func (c *Carrier) Save() {
	p, images, known, size, hasNew := parcel{}, map[string][]byte{}, map[string]tree.Hash{}, 0, false
	for _, name := range c.names() {
		image := c.read(name)
		isNew := image.Call == c.ws.Settings.CallID
		// Any other may have been made under other variables, which the key would not cover.
		if !isNew && !slices.Contains(c.restored, name) {
			continue
		}
		if !image.Portable || size+len(image.stored) > maxBytes {
			continue
		}
		if inputs, same := image.inputs(); same {
			images[name], size, hasNew = image.stored, size+len(image.stored), hasNew || isNew
			p.Variables = append(p.Variables, image.Variables...)
			maps.Copy(known, inputs)
		}
	}
	if !hasNew {
		return
	}
	p.Files, p.Variables = slices.Sorted(maps.Keys(known)), slices.Compact(slices.Sorted(slices.Values(p.Variables)))
	// Strings and bytes can always be encoded.
	plain, _ := json.Marshal(images)
	p.Sealed = c.cipher(p, known).Seal(nil, nil, plain, nil)
	text, _ := json.Marshal(p)
	if os.MkdirAll(filepath.Dir(c.path()), 0o700) == nil {
		_ = write(c.path(), text)
	}
}

func (c *Carrier) cipher(p parcel, files map[string]tree.Hash) cipher.AEAD {
	digest := tree.NewDigest()
	digest.Add(c.ws.Project.Root, string(worker.SourceHash()))
	for _, file := range p.Files {
		digest.Add(file, string(files[file]))
	}
	// Neither can fail with a key of 32 bytes.
	block, _ := aes.NewCipher(c.ws.InputSources(nil).SealingKey(digest.Sum(), p.Variables))
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

func (c *Carrier) path() string { return c.ws.Project.WarmFile("images") }

// names lists the images that serve every runner.
func (c *Carrier) names() (names []string) {
	files, _ := os.ReadDir(c.ws.Project.PreparedDir())
	for _, file := range files {
		if shared, _ := filepath.Match(project.SharedImages, file.Name()); shared {
			names = append(names, file.Name())
		}
	}
	return names
}

func (c *Carrier) read(name string) image {
	stored, _ := bounded.Generated.ReadFile(filepath.Join(c.ws.Project.PreparedDir(), name))
	return parse(stored)
}

func hashes(files []string) map[string]tree.Hash {
	all := make(map[string]tree.Hash, len(files))
	for _, file := range files {
		all[file] = tree.HashFile(file)
	}
	return all
}

func write(path string, content []byte) error {
	return atomicfile.Write(path, content, atomicfile.Options{Draft: "draft-" + rand.Text(), Mode: 0o600})
}
