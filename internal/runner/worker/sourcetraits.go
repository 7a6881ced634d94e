package worker

import (
	"bytes"
	"os"
	"regexp"
	"strings"

	"probe/internal/project/tree"
)

var (
	// Unregistering any scheme but a literal other than "file" may replace how PHP reads source.
	unregister   = regexp.MustCompile(`stream_wrapper_unregister\s*\(\s*(?:['"](\w+)['"]\s*\))?`)
	errorHandler = regexp.MustCompile(`set_error_handler|withoutDeprecationHandling|expect(User)?Deprecation`)
)

// sourceTraits is what the loaded source shows of the ways in which a shared cache could change a verdict.
type sourceTraits struct {
	// rewriters has the files that replace the file:// wrapper, as libraries that rewrite code do.
	// Under a shared cache the rewritten code would leak to other tests, or never be rewritten.
	rewriters     scripts
	handlesErrors bool
}

// learn reads newly loaded files, other than those under own, and reports whether one is a rewriter.
func (t *sourceTraits) learn(paths []string, own, vendor string) bool {
	found := false
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil || strings.HasPrefix(path, own) {
			continue
		}
		if !t.handlesErrors && !strings.HasPrefix(path, vendor+"/") {
			t.handlesErrors = errorHandler.Match(source)
		}
		if !bytes.Contains(source, []byte("stream_wrapper_unregister")) {
			continue
		}
		for _, call := range unregister.FindAllSubmatch(source, -1) {
			if scheme := string(call[1]); scheme == "" || scheme == "file" {
				t.rewriters[path], found = tree.Stat(path), true
			}
		}
	}
	return found
}

// rewrites reports whether a rewriter is still as it was found.
func (t *sourceTraits) rewrites() bool {
	t.rewriters.takeChanged()
	return len(t.rewriters) > 0
}
