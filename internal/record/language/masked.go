package language

import (
	"hash/fnv"
	"strconv"
	"strings"
)

// Spells reports whether the key's text stands in the file, whole or as the names of nested groups.
func (l *Lines) Spells(key string) bool {
	if _, found := l.root.members[key]; found {
		return true
	}
	at, found := l.root, !l.flat
	for segment := range strings.SplitSeq(key, ".") {
		if found {
			at, found = at.members[segment]
		}
	}
	return found
}

// Mask hashes each part of a key. An app may ask to translate any text, which a record must not repeat.
func Mask(key string) string {
	segments := strings.Split(key, ".")
	for i, segment := range segments {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(segment))
		segments[i] = "x" + strconv.FormatUint(hash.Sum64(), 36)
		if mayBeNumber(segment) {
			segments[i] = strconv.FormatUint(hash.Sum64(), 10)
		}
	}
	return strings.Join(segments, ".")
}

// Masked returns lines in which Find gives for Mask(key) what it gives here for the key.
func (l *Lines) Masked() *Lines {
	l.masking.Do(func() { l.masked = &Lines{root: l.root.masked(), flat: l.flat} })
	return l.masked
}

func (e entry) masked() entry {
	if e.members == nil {
		return e
	}
	members := make(map[string]entry, len(e.members))
	for name, member := range e.members {
		members[Mask(name)] = member.masked()
	}
	return entry{text: e.text, members: members}
}
