// Package input names what a test can depend on, and reads its present value.
//
// A Key names one input. Its value is short text that is equal whenever the input is, in any
// checkout: paths are relative to the project, and content is hashed. All that depends on the kind
// of a key is in one table, in kinds.go.
package input

import "strings"

// Key names an input. Its text form, which records store and runners send, is the kind's prefix and the name.
type Key struct {
	Kind Kind
	// Name is empty for a kind that has only one key. For Unknown it is the whole text.
	Name string
}

// Of returns the key of this kind with that name.
func (k Kind) Of(name string) Key { return Key{Kind: k, Name: name} }

// Key returns the one key of a kind that takes no name.
func (k Kind) Key() Key { return Key{Kind: k} }

// Parse reads a key's text form. Text that this build does not know gives a key of the kind Unknown.
func Parse(text string) Key {
	for kind := Unknown + 1; kind < kindCount; kind++ {
		name, found := strings.CutPrefix(text, kinds[kind].prefix)
		if found && (name == "" || !kinds[kind].single) {
			return kind.Of(name)
		}
	}
	return Unknown.Of(text)
}

// String is the text form.
func (k Key) String() string { return kinds[k.Kind].prefix + k.Name }

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) {
	prefix := kinds[k.Kind].prefix
	return append(append(make([]byte, 0, len(prefix)+len(k.Name)), prefix...), k.Name...), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Key) UnmarshalText(text []byte) error {
	*k = Parse(string(text))
	return nil
}

// Compare orders keys as their text forms are ordered.
func Compare(a, b Key) int {
	if a.Kind == b.Kind {
		return strings.Compare(a.Name, b.Name)
	}
	return strings.Compare(a.String(), b.String())
}

// OnDisk reports whether the key is about one path, so that a Disk answers it.
func (k Key) OnDisk() bool { return kinds[k.Kind].class == classPath }

// IsOutput reports whether the key is something that a Laravel boot produces.
func (k Key) IsOutput() bool { return kinds[k.Kind].class == classOutput }

// Source is the path of the file whose content the key stands for, in whole or in part. It is empty for any other key.
func (k Key) Source() string {
	switch {
	case k.IsContent():
		return k.Name
	case k.Kind == Translation:
		file, _, _ := strings.Cut(k.Name, "\t")
		return file
	}
	return ""
}

// IsVariable reports whether the key is one environment variable, from the caller or from .env.
func (k Key) IsVariable() bool { return k.Kind == Variable || k.Kind == Dotenv }

// IsMigrated reports whether the key is about what the migrations make.
func (k Key) IsMigrated() bool { return kinds[k.Kind].class == classMigrated }

// IsWide reports whether the key stands for many of the project's files, among which tests may write.
func (k Key) IsWide() bool { return kinds[k.Kind].class == classWide }

// IsNote reports whether the key is a remark in a record, and no input. A note always holds.
func (k Key) IsNote() bool { return kinds[k.Kind].class == classNote }

// MayHoldSecret reports whether the key's value is a hash of something that is not in the repository, such as a password.
func (k Key) MayHoldSecret() bool {
	secret := kinds[k.Kind].secret
	return secret != nil && secret(k.Name)
}

// Describe names the input in the user's words.
func (k Key) Describe() string {
	if describe := kinds[k.Kind].describe; describe != nil {
		return describe(k.Name)
	}
	return strings.TrimSuffix(k.Name, ".")
}

// Because returns the note that says why a test has an input that stands for more than it was seen to use.
func Because(broad Key, reason string) Key { return Why.Of(broad.String() + " " + reason) }

// Cause takes apart a note that Because made.
func (k Key) Cause() (broad Key, reason string, isCause bool) {
	if k.Kind != Why {
		return Key{}, "", false
	}
	text, reason, _ := strings.Cut(k.Name, " ")
	return Parse(text), reason, true
}

// Everything lists the inputs of a test that may have read anything, for that reason.
func Everything(reason string) []Key {
	return []Key{Tree.Key(), Vendor.Key(), AllVariables.Key(), Because(Tree.Key(), reason)}
}
