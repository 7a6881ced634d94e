package verdicts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/fault"
	"probe/internal/project/store"
)

const byteOrderMark = "\uFEFF"

var (
	conflictMarker = regexp.MustCompile(`^(<{7}|={7}|>{7}|\|{7})(\s|$)`)
	yamlPlace      = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// document is a ledger's text, and where its entries are.
type document struct {
	// lines are without their endings, which are all taken to be like the first.
	lines          []string
	prefix, ending string
	// root is nil in an empty file, and list in one without verdicts.
	root, listKey, list *yaml.Node
	entries             []placed
}

type placed struct {
	Entry
	node *yaml.Node
}

func (d *document) ledger() Ledger {
	ledger := make(Ledger, len(d.entries))
	for _, entry := range d.entries {
		ledger[entry.ID] = entry.Entry
	}
	return ledger
}

func wrong(line int, format string, args ...any) error {
	return fault.New(fault.Ledger, "%s:%d: %s. Fix it; nothing was written.", File, line, fmt.Sprintf(format, args...))
}

func parse(text []byte) (*document, error) {
	d := &document{ending: "\n"}
	if rest, found := bytes.CutPrefix(text, []byte(byteOrderMark)); found {
		d.prefix, text = byteOrderMark, rest
	}
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 && text[end] == '\r' {
		d.ending = "\r\n"
	}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		d.lines = append(d.lines, strings.TrimSuffix(line, "\n"))
		switch {
		case conflictMarker.MatchString(line):
			return nil, wrong(len(d.lines), "a merge left a conflict marker here")
		case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
			return nil, wrong(len(d.lines), "the file is not saved as UTF-8")
		}
	}
	if err := d.decode(); err != nil || d.root == nil {
		return d, err
	}
	return d, d.readTop()
}

func (d *document) decode() error {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(d.lines, "\n") + "\n"))
	for {
		var node yaml.Node
		switch err := decoder.Decode(&node); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			line, _ := strconv.Atoi(yamlPlace.ReplaceAllString(yamlPlace.FindString(err.Error()), "$1"))
			// The parser names the line that has the tab, or the one before.
			for at := max(line, 1); at <= min(line+1, len(d.lines)); at++ {
				if strings.HasPrefix(strings.TrimLeft(d.lines[at-1], " "), "\t") {
					return wrong(at, "YAML is indented with spaces, and this line has a tab")
				}
			}
			return wrong(max(line, 1), "this, or what follows it, is not valid YAML (%s)", yamlPlace.ReplaceAllString(err.Error(), ""))
		case node.Content[0].Tag == "!!null":
		case d.root != nil:
			return wrong(node.Line, "--- starts a second document")
		default:
			d.root = &node
		}
	}
}

// pairs visits a map's keys, each in the ledger's own spelling.
func pairs(node *yaml.Node, visit func(name string, key, value *yaml.Node) error) error {
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key, name := node.Content[i], Key(node.Content[i].Value)
		if seen[name] {
			return wrong(key.Line, "%s is given twice", key.Value)
		}
		seen[name] = true
		if err := visit(name, key, cmp.Or(node.Content[i+1].Alias, node.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) readTop() error {
	top := d.root.Content[0]
	if top.Kind != yaml.MappingNode {
		return wrong(top.Line, "the file must be a map with the keys version and verdicts")
	}
	var unknown *yaml.Node
	err := pairs(top, func(name string, key, value *yaml.Node) error {
		switch number, err := strconv.Atoi(value.Value); {
		case name == "verdicts":
			d.listKey, d.list = key, value
		case name != "version":
			unknown = cmp.Or(unknown, key)
		case err != nil || number < 1:
			return wrong(key.Line, "version must be %d", version)
		case number > version:
			return store.Newer(File, number, version, "Upgrade Probe.")
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case unknown != nil:
		return wrong(unknown.Line, "the key %s is neither version nor verdicts", unknown.Value)
	case d.list == nil || d.list.Tag == "!!null":
		return nil
	case d.list.Kind != yaml.SequenceNode:
		return wrong(d.list.Line, "verdicts must be a list, each entry starting with `- id:`")
	}
	return d.readEntries()
}

func (d *document) readEntries() error {
	lineOf := map[string]int{}
	for _, node := range d.list.Content {
		entry, err := readEntry(node)
		if err != nil {
			return err
		}
		if first, twice := lineOf[entry.ID]; twice {
			return wrong(node.Line, "%s already has an entry on line %d", entry.ID, first)
		}
		lineOf[entry.ID], d.entries = node.Line, append(d.entries, placed{entry, node})
	}
	return nil
}

func readEntry(node *yaml.Node) (entry Entry, err error) {
	if node.Kind != yaml.MappingNode {
		return entry, wrong(node.Line, "an entry must be a map with an id and a verdict")
	}
	err = pairs(node, func(name string, key, value *yaml.Node) error {
		text := value.Value
		if value.Kind != yaml.ScalarNode || !strings.HasPrefix(value.Tag, "!!") {
			return wrong(key.Line, "%s must be text, so put it in quotes", key.Value)
		} else if value.Tag == "!!null" {
			text = ""
		}
		if err := entry.set(name, text); err != nil {
			return wrong(key.Line, "%v", err)
		}
		return nil
	})
	if err == nil && (entry.ID == "" || entry.Verdict == "") {
		err = wrong(node.Line, "the entry needs an id and a verdict")
	}
	return entry, err
}
