package input

import (
	"bytes"
	"fmt"
	"regexp"
)

// Unseen is what a source file may do that the recorder does not see.
type Unseen struct {
	// Keys are the inputs that stand in for it, with a Why for each that is wide.
	Keys []Key
	// ReplacesFiles means that it takes over PHP's file:// wrapper, which the recorder needs.
	ReplacesFiles bool
}

// sign is a pattern to try wherever one of its words stands as the start of a name.
type sign struct {
	words   []string
	pattern *regexp.Regexp
}

// match is where a sign stands, with the literal name that follows it, if one does.
type match struct {
	at   int
	name string
}

var (
	replacesFiles = sign{[]string{"stream_wrapper_unregister", "stream_wrapper_restore"}, regexp.MustCompile(`^\w+\s*\(\s*(?:['"](\w+)['"]\s*\))?`)}
	// readsVariable finds literal names. The recorder sees a computed one as it is read.
	readsVariable = sign{[]string{"getenv", "$_SERVER", "$_ENV"}, regexp.MustCompile(`^(?:getenv\s*\(|\$_\w+\s*\[)\s*['"]([^'"]+)['"]\s*[\]),]`)}
	// readsServer finds a variable that is read from the request, which has them all in a test.
	readsServer = regexp.MustCompile(`(?:->|::)server(?:->get)?\(\s*['"](\w+)['"]`)
	// readsAllVariables finds the ways to read a variable that the recorder does not see.
	readsAllVariables = regexp.MustCompile(`skipOnCI|skipLocally|INPUT_ENV|INPUT_SERVER|\$GLOBALS\s*\[\s*['"]_(?:SERVER|ENV)['"]\s*\]|[=(,]\s*['"]getenv['"]\s*[,;]`)
)

// Examine reads a source file that a test ran, given its path from the project. A package's variables
// are found by their names instead, since packages list them all in their own affairs.
func Examine(path string, source []byte, own bool) Unseen {
	var unseen Unseen
	for _, call := range replacesFiles.in(source) {
		unseen.ReplacesFiles = unseen.ReplacesFiles || call.name == "" || call.name == "file"
	}
	if !own {
		return unseen
	}
	for _, read := range readsVariable.in(source) {
		unseen.Keys = append(unseen.Keys, Variable.Of(read.name))
	}
	for _, read := range readsServer.FindAllSubmatch(source, -1) {
		unseen.Keys = append(unseen.Keys, Variable.Of(string(read[1])))
	}
	if found := readsAllVariables.FindIndex(source); found != nil {
		line := 1 + bytes.Count(source[:found[0]], []byte("\n"))
		unseen.Keys = append(unseen.Keys, AllVariables.Key(), Because(AllVariables.Key(), fmt.Sprintf("%s:%d uses %s", path, line, source[found[0]:found[1]])))
	}
	return unseen
}

// in returns the pattern's matches, leaving out comments, and methods and declarations of the same name.
func (s sign) in(source []byte) (found []match) {
	const maxMatch = 200
	for _, word := range s.words {
		for at := 0; ; at += len(word) {
			next := bytes.Index(source[at:], []byte(word))
			if next < 0 {
				break
			}
			at += next
			if at > 0 && (isNamePart(source[at-1]) || hasAnySuffix(source[:at], "->", "::", "function ") || inComment(source[:at])) {
				continue
			}
			if groups := s.pattern.FindSubmatch(source[at:min(len(source), at+maxMatch)]); groups != nil {
				found = append(found, match{at, string(groups[1])})
			}
		}
	}
	return found
}

// inComment reports whether the text ends on a line that is nothing but a comment.
func inComment(before []byte) bool {
	line := bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])
	if bytes.HasPrefix(line, []byte("*")) || bytes.HasPrefix(line, []byte("/*")) {
		return bytes.LastIndex(before, []byte("/*")) > bytes.LastIndex(before, []byte("*/"))
	}
	return bytes.HasPrefix(line, []byte("//"))
}

func isNamePart(b byte) bool {
	return b == '_' || b == '$' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z')
}

func hasAnySuffix(text []byte, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if bytes.HasSuffix(text, []byte(suffix)) {
			return true
		}
	}
	return false
}
