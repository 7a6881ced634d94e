package outline

import (
	"regexp"
	"slices"
	"strings"

	"probe/graph/lexer"
	"probe/internal/project/tree"
)

// Method is the signature of an ordinary method: one that acts only on code that knows its name, or that lists methods.
type Method struct {
	Name string
	Hash tree.Hash
}

// special matches the names that PHP calls by itself, as on a stream wrapper, and those for which Eloquent searches
// every model. A name that is not ASCII counts too, since the recorder does not report it.
var special = regexp.MustCompile(`(?i)^(__|boot|initialize|get.*attribute$|stream_|dir_|(url_stat|mkdir|rmdir|rename|unlink)$)|\W`)

// ordinaryMethods returns the position of each one's "{", under that of its first token. Only a file that
// declares one class and nothing else has any, since two classes could tell of each other's methods.
func (w *walker) ordinaryMethods(first int) map[int]int {
	at := first
	for w.is(at, lexer.Attribute) || w.isWord(at, "abstract", "final", "readonly") {
		at = w.next(at)
	}
	if !w.declaresClass(at) || w.classEnd(at) != len(w.tokens) {
		return nil
	}
	methods := map[int]int{}
	for start := w.find(at, '{') + 1; start < len(w.tokens); {
		end := w.find(start, ';', '{')
		if w.isOrdinary(start, end) {
			methods[start] = end
		}
		start = w.next(end)
	}
	return methods
}

// isOrdinary reports whether the member, from its first token up to open, has a body and nothing for which a framework may search.
func (w *walker) isOrdinary(first, open int) bool {
	body, hasBody := w.spans[open]
	if !hasBody || body.name == "" || special.MatchString(body.name) {
		return false
	}
	for at := first; at < open; at++ {
		_, holdsBody := w.spans[at]
		isModifier := w.isWord(at, "public", "protected", "private", "static", "final")
		if holdsBody || (at < body.keyword && !isModifier) {
			return false
		}
	}
	// An accessor is known by its return type.
	for at := w.next(w.find(body.keyword, '(')); at < open; at++ {
		if slices.ContainsFunc(append(w.meaning(at), string(w.text(at))), namesAttribute) {
			return false
		}
	}
	return true
}

func namesAttribute(text string) bool { return strings.Contains(strings.ToLower(text), "attribute") }

// walkMethod adds an ordinary method to the outline, with its body.
func (w *walker) walkMethod(class *scope, first, open int) {
	digest := tree.NewDigest()
	for at := first; at < open; at++ {
		digest.Add(string(w.text(at)))
		digest.Add(w.meaning(at)...)
	}
	digest.Add(w.walkBody(class, open, w.spans[open])...)
	w.outline.Methods = append(w.outline.Methods, Method{Name: w.spans[open].name, Hash: digest.Sum()})
}
