package observed

import (
	"bytes"
	"regexp"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
)

// maxExpectationBytes bounds the files that are searched for a line's number. A larger one is no snapshot.
const maxExpectationBytes = 1 << 20

// quotedLine finds a script's name with a line's number, as in a trace, a warning or an exception as JSON.
var quotedLine = regexp.MustCompile(`\.php(?:[:(]| on line |\W{1,40}line\W{1,8})\d`)

// expectation is whether a file quotes a line, while it has that value.
type expectation struct {
	value      string
	quotesLine bool
}

// expectsLines reports whether a test file, or a file of the project that it read, spells out the line on which some code stands.
// The test may hold that against a trace which a package made, with no call of its own that gives a line.
func (b builder) expectsLines() bool {
	for path, use := range b.raw.Paths {
		isExpectation := use.Complete() && use.Kind() == event.File &&
			(strings.HasSuffix(path, "Test.php") || (use.Direct() == event.Read && !strings.HasSuffix(path, ".php")))
		if isExpectation && b.places.inProject(path) && !b.places.inPackage(path) && b.quotesLine(path) {
			return true
		}
	}
	return false
}

func (b builder) quotesLine(path string) bool {
	value := b.observation.Facts[input.File.Of(b.places.Name(path))]
	known := b.reader.expectations[path]
	if known.value != value {
		var text bytes.Buffer
		isRead := tree.Stat(path).Size <= maxExpectationBytes && tree.ReadFile(path, &text) == nil
		known = expectation{value, isRead && quotedLine.Match(text.Bytes())}
		b.reader.expectations[path] = known
	}
	return known.quotesLine
}
