package input

import (
	"bytes"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/outline"
)

// removed is the value of a Body that its file no longer has.
const removed = "removed"

// BodyOf returns the key of one of a file's bodies.
func BodyOf(file, name string) Key { return Body.Of(file + "\t" + name) }

// Body takes apart a key that BodyOf made.
func (k Key) Body() (file, name string) {
	at := strings.LastIndexByte(k.Name, '\t')
	return k.Name[:max(at, 0)], k.Name[at+1:]
}

// IsBody reports whether the key is a body that the test has entered, in the record's own run or before.
func (k Key) IsBody() bool { return k.Kind == Body || k.Kind == EarlierBody }

// IsContent reports whether the key says that a test loaded or read the file that it names, be it whole or by its shape.
func (k Key) IsContent() bool { return k.Kind == File || k.Kind == Shape }

// PartOf names the file whose outline the key is a part of. It is empty for any other key.
func (k Key) PartOf() string {
	switch k.Kind {
	case Shape, Signatures, Methods:
		return k.Name
	case Body:
		file, _ := k.Body()
		return file
	default:
		return ""
	}
}

// ShapeValue is the value of a Shape. content is that of the file's File key.
func ShapeValue(content string, parts *outline.Outline) string {
	return ContentHash(content) + " " + Short(parts.Shape.Hash)
}

// ContentHash is the value of a File key without its executable bit, which an include does not mind.
func ContentHash(value string) string { return strings.TrimSuffix(value, "x") }

// outlined is a file's outline, while the file has that content.
type outlined struct {
	content string
	parts   *outline.Outline
}

// Outline splits a file whose File key has this value. It is nil if the file has another by now.
func (d *Disk) Outline(file, content string) *outline.Outline {
	content = ContentHash(content)
	if known, found := d.outlines.Load(file); found && known.(outlined).content == content {
		return known.(outlined).parts
	}
	var text bytes.Buffer
	if tree.ReadFile(d.project.Path(file), &text) != nil || Short(tree.HashBytes(text.Bytes())) != content {
		return nil
	}
	parts := outline.Of(text.Bytes())
	d.outlines.Store(file, outlined{content, parts})
	return parts
}

// Outline splits the file as it is now. It is nil if the file cannot be read.
func (v *Values) Outline(file string) *outline.Outline {
	return v.sources.Disk.Outline(file, v.Value(File.Of(file)))
}

func (v *Values) shape(key Key) string {
	content, parts := v.Value(File.Of(key.Name)), v.Outline(key.Name)
	if parts == nil {
		return content
	}
	return ShapeValue(content, parts)
}

func (v *Values) body(key Key) string {
	file, name := key.Body()
	parts := v.Outline(file)
	if parts == nil {
		return Absent
	}
	body, found := parts.Find(name)
	if !found {
		return removed
	}
	return Short(body.Hash)
}

// HasBody reports whether the file still has the body.
func (v *Values) HasBody(key Key) bool { return BodyExists(v.Value(key)) }

// BodyExists reports whether the value is that of a body which its file has.
func BodyExists(value string) bool { return value != Absent && value != removed }

// MustCompile reports whether a recorded Shape holds if, and only if, its file compiles: the file has changed, and its shape has not.
func (v *Values) MustCompile(key Key, was string) bool {
	return key.Kind == Shape && keepsShape(was, v.Value(key))
}

// AdoptCompiled takes the files that PHP has compiled and linked without a complaint, each with the hash of its content then.
func (v *Values) AdoptCompiled(files map[string]string) { v.compiled = files }

// holdsAcrossEdit reports whether a Shape holds although its file has changed.
func (v *Values) holdsAcrossEdit(key Key, was string) bool {
	return v.MustCompile(key, was) && Short(v.compiled[key.Name]) == ContentHash(v.Value(File.Of(key.Name)))
}

// keepsShape reports whether two values of a Shape differ in their content alone.
func keepsShape(was, is string) bool {
	_, old, _ := strings.Cut(was, " ")
	_, now, isShape := strings.Cut(is, " ")
	return was != is && isShape && old == now
}

// describeBody names a body as its author would.
func describeBody(keyName string) string {
	file, name := Body.Of(keyName).Body()
	return DescribeBody(name) + " in " + file
}

// DescribeBody gives a body's name in the user's words.
func DescribeBody(name string) string {
	outer, _, isNested := strings.Cut(name, "#")
	switch {
	case outer == "":
		return "a closure"
	case isNested:
		return "a closure of " + outer + "()"
	}
	return outer + "()"
}
