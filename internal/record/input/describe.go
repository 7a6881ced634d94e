package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxWordsListed bounds the extensions or scripts that the description of a change names.
const maxWordsListed = 3

// Change is an input whose value is not the recorded one.
type Change struct {
	Key     Key
	Was, Is string
}

// CompareChanges puts the likeliest root cause first.
func CompareChanges(a, b Change) int {
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), Compare(a.Key, b.Key))
}

func (c Change) rank() rank {
	// Another PHP brings other extensions and settings with it.
	if c.Key == PHP.Of("version") {
		return rankToolchain - 1
	}
	return kinds[c.Key.Kind].rank
}

// String completes the sentence "it runs because …".
func (c Change) String() string {
	kind, name := c.Key.Kind, c.Key.Name
	switch {
	case (kind == File || kind == Shape || kind == Exists) && c.Is == Absent:
		return name + " was removed"
	case kind == Shape && keepsShape(c.Was, c.Is):
		return name + " changed, and does not compile without a complaint"
	case kind == Methods:
		return fmt.Sprintf("%s changed (%s)", c.Key.Describe(), listWords(c.methodEdits()))
	case c.Key.IsBody() && !BodyExists(c.Is):
		return c.Key.Describe() + " was removed"
	case kind == Exists && c.Was == Absent:
		return name + " was added"
	case kind == Dotenv && c.Is == Absent:
		return c.Key.Describe() + " was removed"
	case kind == Dotenv && (c.Was == Absent || c.Was == ""):
		return c.Key.Describe() + " was added"
	case kind == Translation && c.Is == "":
		return c.Key.Source() + " changed"
	case c.Key.IsMigrated() && strings.HasPrefix(c.Is, "\t"):
		return "the migrations changed"
	case kind == DotenvFile:
		return "the app no longer boots with " + name
	case kind == Variable && c.Is == "":
		return "the variable " + name + " is no longer set"
	case kind == Variable && c.Was == "":
		return "the variable " + name + " is now set"
	case c.Key == PHP.Of("extensions") || kind == Effects:
		return fmt.Sprintf("%s changed (%s)", c.Key.Describe(), c.differingWords())
	case c.Key == PHP.Of("version") && c.Is != "":
		return fmt.Sprintf("PHP changed from %s to %s", c.Was, c.Is)
	}
	return c.Key.Describe() + " changed"
}

// methodEdits says what became of each method that differs in two values of a Methods.
func (c Change) methodEdits() (edits []string) {
	for _, name := range differingMethods(c.Was, c.Is) {
		switch entry := " " + name + "="; {
		case !strings.Contains(" "+c.Was, entry):
			edits = append(edits, name+" was added")
		case !strings.Contains(" "+c.Is, entry):
			edits = append(edits, name+" was removed")
		default:
			edits = append(edits, name+" has another signature")
		}
	}
	return edits
}

// differingWords lists the first few words that only one of the values has.
func (c Change) differingWords() string {
	was, is := strings.Fields(c.Was), strings.Fields(c.Is)
	differing := slices.DeleteFunc(slices.Concat(is, was), func(word string) bool { return slices.Contains(was, word) && slices.Contains(is, word) })
	return listWords(differing)
}

func listWords(differing []string) string {
	if len(differing) > maxWordsListed {
		return fmt.Sprintf("%s and %d more", strings.Join(differing[:maxWordsListed], ", "), len(differing)-maxWordsListed)
	}
	return strings.Join(differing, ", ")
}

// called describes a kind that has one key.
func called(text string) func(string) string {
	return func(string) string { return text }
}

// named describes a key by some words and its name.
func named(words string) func(string) string {
	return func(name string) string { return words + strings.TrimSuffix(name, ".") }
}

// namedOrAll is named for a kind in which "*" stands for all.
func namedOrAll(words, all string) func(string) string {
	return func(name string) string {
		if name == "*" {
			return all
		}
		return named(words)(name)
	}
}

func describePHP(name string) string {
	parts := map[string]string{"version": "PHP", "extensions": "the set of PHP's extensions", "settings": "PHP's configuration", "probe": "Probe's version"}
	return cmp.Or(parts[name], name)
}

func describeCommand(name string) string {
	_, line, _ := strings.Cut(name, "\t")
	return "the output of `" + line + "`"
}

// describeRequest leaves out the host, which stands between the method and the path.
func describeRequest(name string) string {
	method, rest, _ := strings.Cut(name, " ")
	_, target, _ := strings.Cut(rest, " ")
	return "the route for " + method + " " + target
}
