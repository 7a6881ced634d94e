package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/fault"
)

// Reader reads a section of the file whose keys are the user's own, or whose errors need a line. It follows
// anchors and merges. After the first error it gives empty values, and a nil node is an empty one.
type Reader struct{ Err error }

// Entry is one pair of a map.
type Entry struct{ Key, Value *yaml.Node }

// Refuse notes an error at a node.
func (r *Reader) Refuse(at *yaml.Node, format string, args ...any) {
	if r.Err == nil {
		r.Err = fault.New(fault.Config, "%s line %d: %s", File, at.Line, fmt.Sprintf(format, args...))
	}
}

// resolved is nil for a node that holds nothing.
func resolved(node *yaml.Node) *yaml.Node {
	for node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	return node
}

func (r *Reader) as(kind yaml.Kind, node *yaml.Node, what, must string) *yaml.Node {
	value := resolved(node)
	if value != nil && value.Kind != kind {
		r.Refuse(node, "%s must be %s.", what, must)
	}
	if value == nil || r.Err != nil {
		return &yaml.Node{}
	}
	return value
}

// Entries reads a map, in the file's order.
func (r *Reader) Entries(node *yaml.Node, what string) (entries []Entry) {
	var merged []Entry
	for pair := range slices.Chunk(r.as(yaml.MappingNode, node, what, "a map").Content, 2) {
		if pair[0].Tag != "!!merge" {
			entries = append(entries, Entry{r.as(yaml.ScalarNode, pair[0], "a key of "+what, "text"), pair[1]})
			continue
		}
		for _, source := range r.OneOrMore(pair[1]) {
			merged = append(merged, r.Entries(source, what)...)
		}
	}
	for _, entry := range merged {
		if !slices.ContainsFunc(entries, func(own Entry) bool { return own.Key.Value == entry.Key.Value }) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Fields reads a map that may have only the known keys, in any case.
func (r *Reader) Fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for _, entry := range r.Entries(node, what) {
		key := strings.ToLower(entry.Key.Value)
		fields[key] = resolved(entry.Value)
		if !slices.Contains(known, key) {
			r.Refuse(entry.Key, "%s has the unknown key %s.%s Its keys are %s.", what, entry.Key.Value, fault.Suggest(key, known), strings.Join(known, ", "))
		}
	}
	return fields
}

// Items reads a list. A list within it, as from an anchor, gives its own items.
func (r *Reader) Items(node *yaml.Node, what string) (items []*yaml.Node) {
	for _, item := range r.as(yaml.SequenceNode, node, what, "a list").Content {
		if resolved(item) == nil {
			r.Refuse(item, "%s has an empty item.", what)
		}
		items = append(items, r.OneOrMore(item)...)
	}
	return items
}

// OneOrMore reads a list, or anything else as its only item.
func (r *Reader) OneOrMore(node *yaml.Node) []*yaml.Node {
	switch value := resolved(node); {
	case value == nil:
		return nil
	case value.Kind == yaml.SequenceNode:
		return r.Items(value, "a list")
	}
	return []*yaml.Node{node}
}

// Text reads a scalar as it is written.
func (r *Reader) Text(node *yaml.Node, what string) string {
	return r.as(yaml.ScalarNode, node, what, "text; put it in quotes if it has [, { or a colon").Value
}

// Texts reads one scalar or a list of them. None may be blank.
func (r *Reader) Texts(node *yaml.Node, what string) (texts []string) {
	for _, item := range r.OneOrMore(node) {
		texts = append(texts, strings.TrimSpace(r.Text(item, what)))
		if texts[len(texts)-1] == "" {
			r.Refuse(item, "%s cannot be blank.", what)
		}
	}
	return texts
}

// Toggle reads true or false.
func (r *Reader) Toggle(node *yaml.Node, what string) (on bool) {
	if node != nil && toggle(&on)(r.Text(node, what)) != nil {
		r.Refuse(node, "%s must be true or false.", what)
	}
	return on
}

// find returns the node of a dotted key, or nil.
func (r *Reader) find(node *yaml.Node, key string) *yaml.Node {
	for _, entry := range r.Entries(node, "the section of "+key) {
		name := strings.ToLower(entry.Key.Value)
		if name == key {
			return resolved(entry.Value)
		}
		if rest, inside := strings.CutPrefix(key, name+"."); inside {
			if found := r.find(entry.Value, rest); found != nil {
				return found
			}
		}
	}
	return nil
}
