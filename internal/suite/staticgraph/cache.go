package staticgraph

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"probe/graph"
	"probe/internal/base/bounded"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/suite/workspace"
)

// Cache keeps each file's facts while its content holds, the graph while all facts do, and the routes
// while all content does. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu sync.Mutex
	// files are sorted by path. code is the Code of the snapshot that they match, or empty if there is none.
	files []scanned
	code  tree.Hash
	// graphKey covers what the graph rests on besides files.
	graph    *graph.Graph
	graphKey tree.Hash

	routes atomic.Pointer[keptRoutes]
}

type keptRoutes struct {
	key    tree.Hash
	routes task.Routes
}

type scanned struct {
	path string
	hash tree.Hash
	// facts is nil if the file could not be read. tooLarge says why, if that is its size.
	facts    *graph.Facts
	tooLarge error
}

// graphOf returns the graph of the workspace's files, given all else about the project.
func (c *Cache) graphOf(ws *workspace.Workspace, p graph.Project) built {
	key := tree.Sum(string(tree.Sum(p.Tests...)), string(tree.Sum(p.Boot...)), string(tree.Sum(p.Autoloaded...)), strconv.FormatBool(p.Laravel))
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := c.code != ws.Snapshot.Code && c.update(ws.Project.Root, ws.Snapshot)
	if changed || c.graphKey != key {
		p.Files = make(map[string]*graph.Facts, len(c.files))
		for _, file := range c.files {
			p.Files[file.path] = file.facts
		}
		c.graph, c.graphKey = graph.New(p), key
	}
	result := built{graph: c.graph}
	if at := slices.IndexFunc(c.files, func(file scanned) bool { return file.tooLarge != nil }); at >= 0 {
		result.gap = fmt.Sprintf("the static graph does not read %s: %v.", c.files[at].path, c.files[at].tooLarge)
	}
	return result
}

// update brings the facts up to the snapshot, and reports whether any changed. Many edits change none.
func (c *Cache) update(root string, snapshot *tree.Snapshot) (changed bool) {
	old, files := c.files, make([]scanned, 0, len(snapshot.Files))
	var outdated []int
	for _, file := range snapshot.Files {
		if file.Hash == "" || !graph.Wants(file.Path) {
			continue
		}
		for len(old) > 0 && old[0].path < file.Path {
			old = old[1:]
		}
		one := scanned{path: file.Path}
		if len(old) > 0 && old[0].path == file.Path {
			one = old[0]
		}
		if one.hash != file.Hash {
			outdated = append(outdated, len(files))
		}
		files = append(files, one)
	}
	rescan(root, files, outdated)

	changed = !slices.EqualFunc(c.files, files, func(a, b scanned) bool { return a.path == b.path && a.facts == b.facts })
	c.files, c.code = files, snapshot.Code
	// A file that changed after the snapshot was read as it is now, so the next call must look again.
	if slices.ContainsFunc(outdated, func(i int) bool { return files[i].hash != snapshot.Hash(files[i].path) }) {
		c.code = ""
	}
	return changed
}

// rescan reads the files at the given places. One whose facts come out the same keeps the old ones.
func rescan(root string, files []scanned, places []int) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(places)) {
		group.Go(func() {
			var source bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(places); i = int(next.Add(1)) - 1 {
				file := &files[places[i]]
				file.tooLarge = bounded.Source.Check(tree.Stat(root + "/" + file.path).Size)
				if file.tooLarge != nil || tree.ReadFile(root+"/"+file.path, &source) != nil {
					file.hash, file.facts = "", nil
					continue
				}
				file.hash = tree.HashBytes(source.Bytes())
				if facts := graph.Scan(file.path, source.Bytes()); !reflect.DeepEqual(facts, file.facts) {
					file.facts = facts
				}
			}
		})
	}
	group.Wait()
}
