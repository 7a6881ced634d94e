package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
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
)

// graphCache keeps each file's facts while its content holds, the graph while all facts do, and the
// routes while all content does.
type graphCache struct {
	mu    sync.Mutex
	files []scanned // sorted by path
	// code is the Code of the snapshot that files match, or empty if there is none.
	code      tree.Hash
	graph     *graph.Graph
	graphKey  tree.Hash // covers what the graph rests on besides files
	routes    task.Routes
	routesKey tree.Hash
}

type scanned struct {
	path  string
	hash  tree.Hash
	facts *graph.Facts // nil if the file could not be read
	// tooLarge says why it was not read, if that is its size.
	tooLarge error
}

// staticGraph returns the graph of the session's snapshot.
func (s *session) staticGraph() *graph.Graph {
	if s.graph != nil {
		return s.graph
	}
	p := graph.Project{Tests: s.catalog.paths(), Boot: s.catalog.Boot, Autoloaded: s.autoloaded(), Laravel: s.toolchain.Laravel}
	key := tree.Sum(string(tree.Sum(p.Tests...)), string(tree.Sum(p.Boot...)), string(tree.Sum(p.Autoloaded...)), strconv.FormatBool(p.Laravel))
	c := &s.graphs
	c.mu.Lock()
	defer c.mu.Unlock()
	if changed := c.code != s.snapshot.Code && c.update(s.call.Project.Root, s.snapshot); changed || c.graphKey != key {
		p.Files = make(map[string]*graph.Facts, len(c.files))
		for _, file := range c.files {
			p.Files[file.path] = file.facts
		}
		c.graph, c.graphKey = graph.New(p), key
	}
	if at := slices.IndexFunc(c.files, func(file scanned) bool { return file.tooLarge != nil }); at >= 0 {
		s.graphGap = fmt.Sprintf("the static graph does not read %s: %v.", c.files[at].path, c.files[at].tooLarge)
	}
	s.graph = c.graph
	return s.graph
}

// autoloaded lists the boot files that composer.json has under "files". Where that cannot be read
// there are none, and every boot file counts for every test.
func (s *session) autoloaded() []string {
	type section struct{ Files []string }
	var manifest struct {
		Autoload section
		Dev      section `json:"autoload-dev"`
	}
	text, err := bounded.Written.ReadFile(s.call.Project.Path("composer.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return nil
	}
	var files []string
	for _, file := range slices.Concat(manifest.Autoload.Files, manifest.Dev.Files) {
		if file = path.Clean(file); slices.Contains(s.catalog.Boot, file) {
			files = append(files, file)
		}
	}
	return files
}

// update brings the facts up to the snapshot, and reports whether any changed. Many edits change none.
func (c *graphCache) update(root string, snapshot *tree.Snapshot) (changed bool) {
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

// needs lists the other test files that must be loaded with this one.
func (s *session) needs(path string) []string { return s.staticGraph().Needs(path) }
