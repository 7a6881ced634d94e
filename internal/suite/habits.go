package suite

import (
	"bytes"
	"regexp"
	"sync"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
)

// habit is something that source may do, told by words that are quick to find and a pattern to try at each.
type habit struct {
	words   []string
	pattern *regexp.Regexp
}

// extendsBlade finds code that runs as a view compiles, and may call any class.
var extendsBlade = habit{
	[]string{"directive", "precompiler", "prepareStringsForCompilationUsing", "Blade::extend"},
	regexp.MustCompile(`^[\w:]+\s*\(`),
}

func (h habit) in(source []byte) bool {
	const longestMatch = 200
	for _, word := range h.words {
		for rest := source; ; rest = rest[len(word):] {
			at := bytes.Index(rest, []byte(word))
			if at < 0 {
				break
			}
			if rest = rest[at:]; h.pattern.Match(rest[:min(len(rest), longestMatch)]) {
				return true
			}
		}
	}
	return false
}

// habits is what a project's code does, as far as it decides what may be reused.
type habits struct {
	extendsBlade bool
}

// habitsCache reads each content once.
type habitsCache struct {
	mu    sync.Mutex
	code  string
	all   habits
	files map[tree.Hash]habits
}

func (s *session) habits() habits {
	c := &s.habitsCache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.code == s.setup.Code {
		return c.all
	}
	var all habits
	files := make(map[tree.Hash]habits, len(c.files))
	for _, file := range s.snapshot.Files {
		found, known := c.files[file.Hash]
		if !known && file.Hash != "" {
			source, err := bounded.Source.ReadFile(s.call.Project.Path(file.Path))
			unknown := err != nil || tree.HashBytes(source) != file.Hash
			found = habits{extendsBlade: unknown || extendsBlade.in(source)}
		}
		files[file.Hash] = found
		all.extendsBlade = all.extendsBlade || found.extendsBlade
	}
	c.code, c.all, c.files = s.setup.Code, all, files
	return all
}
