package worker

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"probe/graph/lexer"
	"probe/internal/project/tree"
)

// Unregistering any scheme but a literal other than "file" may replace how PHP reads source.
var unregister = regexp.MustCompile(`stream_wrapper_unregister\s*\(\s*(?:['"](\w+)['"]\s*\))?`)

// errorHandlerWords are those by which code can come to hear of the compiler's warnings.
var errorHandlerWords = []string{"set_error_handler", "withoutDeprecationHandling", "expectDeprecation", "expectUserDeprecation"}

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
	var buffer bytes.Buffer
	for _, path := range paths {
		if strings.HasPrefix(path, own) || tree.ReadFile(path, &buffer) != nil {
			continue
		}
		source := buffer.Bytes()
		if !t.handlesErrors && !strings.HasPrefix(path, vendor+"/") {
			t.handlesErrors = handlesErrors(source)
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

// handlesErrors reports whether the source has one of errorHandlerWords other than in a plain comment.
func handlesErrors(source []byte) bool {
	hasWord := func(text []byte) bool {
		return slices.ContainsFunc(errorHandlerWords, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	}
	// A docblock may be an annotation that asks for a deprecation.
	return hasWord(source) && slices.ContainsFunc(lexer.Append(nil, source, lexer.Trivia), func(token lexer.Token) bool {
		text := source[token.Start:token.End]
		return hasWord(text) && (token.Kind != lexer.Comment || bytes.HasPrefix(text, []byte("/**")))
	})
}
