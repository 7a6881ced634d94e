package input

import (
	"bytes"
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/outline"
)

// MethodsValue is the value of Methods: each method's name with a hash of its signature, sorted.
func MethodsValue(parts *outline.Outline) string {
	entries := make([]string, len(parts.Methods))
	for i, method := range parts.Methods {
		entries[i] = method.Name + "=" + Short(method.Hash)
	}
	slices.Sort(entries)
	return strings.Join(entries, " ")
}

// SignaturesValue is the value of Signatures. It covers the methods' order, which a list of them shows.
func SignaturesValue(parts *outline.Outline) string {
	digest := tree.NewDigest()
	for _, method := range parts.Methods {
		digest.Add(string(method.Hash))
	}
	return Short(digest.Sum())
}

func (v *Values) methods(key Key) string { return v.ofOutline(key.Name, MethodsValue) }

func (v *Values) signatures(key Key) string { return v.ofOutline(key.Name, SignaturesValue) }

func (v *Values) ofOutline(file string, value func(*outline.Outline) string) string {
	parts := v.Outline(file)
	if parts == nil {
		return Absent
	}
	return value(parts)
}

// ChangedMethods names, in lower case, the methods that were added, removed or given another signature since a Methods had that value.
func (v *Values) ChangedMethods(key Key, was string) []string {
	if key.Kind != Methods || v.Value(key) == Absent {
		return nil
	}
	return differingMethods(strings.ToLower(was), strings.ToLower(v.Value(key)))
}

// differingMethods lists, sorted, the names in the entries that only one of two values has.
func differingMethods(was, is string) (names []string) {
	old, now := strings.Fields(was), strings.Fields(is)
	for _, entry := range slices.Concat(old, now) {
		if !slices.Contains(old, entry) || !slices.Contains(now, entry) {
			name, _, _ := strings.Cut(entry, "=")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Finds reports whether a test with this input could have found a method of that name, which is in lower case:
// it asked for the name or ran such a method, or the name stands in code that it ran or a file that it read.
// That takes in every parent, interface, trait and subclass that declares the method.
func (v *Values) Finds(key Key, was, method string) bool {
	switch key.Kind {
	case Asked:
		return key.Name == method
	case File, Provider:
		return v.hasWord(key.Name, method)
	case Effects:
		// The test loaded these too, though its record has their outputs in their place.
		return slices.ContainsFunc(v.sources.Boots.Hidden(), func(file string) bool { return v.hasWord(file, method) })
	case Methods:
		return outline.HasWord(bytes.ToLower([]byte(was+" "+v.Value(key))), method)
	case Signatures:
		parts := v.Outline(key.Name)
		return parts == nil || slices.ContainsFunc(parts.Methods, func(other outline.Method) bool { return strings.EqualFold(other.Name, method) })
	case Shape:
		parts := v.Outline(key.Name)
		return parts == nil || parts.Shape.Names(method)
	case Body:
		file, name := key.Body()
		parts := v.Outline(file)
		if parts == nil {
			return true
		}
		body, found := parts.Find(name)
		return !found || body.Names(method) || strings.HasSuffix(strings.ToLower(name), "::"+method)
	default:
		return false
	}
}

// wordSearch is a search of one content of a file.
type wordSearch struct{ file, content, word string }

// hasWord reports whether the file has the word, in any case. One that is too large to search has every word.
func (v *Values) hasWord(file, word string) bool {
	disk, search := v.sources.Disk, wordSearch{file, v.Value(File.Of(file)), word}
	if found, known := disk.words.Load(search); known {
		return found.(bool)
	}
	var text bytes.Buffer
	found := !disk.readToSearch(file, &text) || outline.HasWord(bytes.ToLower(text.Bytes()), word)
	disk.words.Store(search, found)
	return found
}
