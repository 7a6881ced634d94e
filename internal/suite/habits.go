package suite

import (
	"bytes"
	"regexp"
	"sync"

	"probe/internal/bounded"
	"probe/internal/tree"
)

// habit is something that source may do, told by words that are quick to find and a pattern to try at each.
type habit struct {
	words   []string
	pattern *regexp.Regexp
}

var (
	// holdsState finds what outlives a test in its process.
	holdsState = habit{
		[]string{"static", "::$", "$GLOBALS", "$_", "global", "putenv", "ini_set", "define(", "timezone_set", "setlocale", "chdir", "setTestNow"},
		regexp.MustCompile(`^(static\s+([?\w\\|]+\s+)?\$|::\$|\$GLOBALS|\$_(ENV|SERVER)|global\s+\$|putenv|ini_set|define\(|timezone_set|setlocale|chdir|setTestNow)`),
	}
	// extendsBlade finds code that runs as a view compiles, and may call any class.
	extendsBlade = habit{
		[]string{"directive", "precompiler", "prepareStringsForCompilationUsing", "Blade::extend"},
		regexp.MustCompile(`^[\w:]+\s*\(`),
	}
)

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
	// statics identifies the code through which one test could affect the next. A file's tests are
	// known to pass together only while this holds.
	statics      tree.Hash
	extendsBlade bool
}

type fileHabits struct{ holdsState, extendsBlade bool }

// habitsCache reads each content once.
type habitsCache struct {
	mu    sync.Mutex
	code  string
	all   habits
	files map[tree.Hash]fileHabits
}

func (s *session) habits() habits {
	c := &s.habitsCache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.code == s.setup.Code {
		return c.all
	}
	var all habits
	files, statics := make(map[tree.Hash]fileHabits, len(c.files)), tree.NewDigest()
	statics.Add(string(s.packages))
	for _, file := range s.snapshot.Files {
		found, known := c.files[file.Hash]
		if !known && file.Hash != "" {
			source, err := bounded.Source.ReadFile(s.call.Project.Path(file.Path))
			unknown := err != nil || tree.HashBytes(source) != file.Hash
			found = fileHabits{unknown || holdsState.in(source), unknown || extendsBlade.in(source)}
		}
		if files[file.Hash] = found; found.holdsState {
			statics.Add(file.Path, string(file.Hash))
		}
		all.extendsBlade = all.extendsBlade || found.extendsBlade
	}
	all.statics = statics.Sum()
	c.code, c.all, c.files = s.setup.Code, all, files
	return all
}
