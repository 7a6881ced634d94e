package quarantine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/fault"
	"probe/results"
)

// File is the quarantine's name, in the project's root.
const File = "probe-quarantine.yaml"

const (
	maxFileSize = bounded.MiB
	// maxDays is how far off an expiry may be.
	maxDays = 366
)

// hashInText matches what YAML takes for a comment, and a person for part of the text, as in "with data set #1" and "see #482".
var hashInText = regexp.MustCompile(`^#[^\s#]`)

// Read returns the quarantine of the project in root, as it stands at that time. It is empty if there is no file.
func Read(root string, now time.Time) (List, error) {
	text, err := maxFileSize.ReadFile(filepath.Join(root, File))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return List{}, nil
	case err != nil:
		return List{}, fault.New(fault.Quarantine, "%s cannot be read: %v. Check that it is the right file, and its permissions.", File, err)
	}
	return Parse(text, now)
}

// Parse is Read for the file's content.
func Parse(text []byte, now time.Time) (List, error) {
	nodes, err := entryNodes(charset.ToUTF8(text))
	if err != nil {
		return List{}, err
	}
	// Every machine of a team must agree on the day.
	today := now.UTC().Truncate(24 * time.Hour)
	list := List{byName: map[string]Entry{}}
	for _, node := range nodes {
		entry, err := readEntry(node, today)
		if err != nil {
			return List{}, err
		}
		if first, twice := list.byName[entry.Test]; twice {
			return List{}, wrong(entry.line, "%s already has an entry on line %d. Keep one", entry.Test, first.line)
		}
		list.byName[entry.Test], list.entries = entry, append(list.entries, entry)
	}
	return list, nil
}

func wrong(line int, format string, args ...any) error {
	return fault.New(fault.Quarantine, "%s:%d: %s.", File, line, fmt.Sprintf(format, args...))
}

func entryNodes(text []byte) (nodes []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nodes, nil
		case err != nil:
			return nil, fault.New(fault.Quarantine, "%s is not valid YAML: %s. Save it as UTF-8, indent with spaces, and put a text that has \": \" in single quotes.",
				File, strings.TrimPrefix(err.Error(), "yaml: "))
		case document.Content[0].Tag == "!!null":
		case document.Content[0].Kind != yaml.SequenceNode:
			return nil, wrong(document.Content[0].Line, "the file must be a list, with each entry starting with `- test:`")
		default:
			nodes = append(nodes, document.Content[0].Content...)
		}
	}
}

func readEntry(node *yaml.Node, today time.Time) (Entry, error) {
	fields, err := readFields(node)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{
		Test: strings.TrimPrefix(fields["test"], `\`), line: node.Line,
		Quarantine: results.Quarantine{Reason: strings.Join(strings.Fields(fields["reason"]), " "), Expires: fields["expires"]},
	}
	example := today.AddDate(0, 0, 30).Format(time.DateOnly)
	lastDay, err := time.Parse(time.DateOnly, entry.Expires)
	switch {
	case entry.Test == "":
		return Entry{}, wrong(node.Line, "the entry names no test. Add `test:`, with the name that Probe prints")
	case !strings.Contains(entry.Test, "::") && !strings.HasSuffix(entry.Test, ".phpt"):
		return Entry{}, wrong(node.Line, "%s is not the name of a test. Write it as Probe prints it, such as CartTest::test_total", entry.Test)
	case entry.Reason == "":
		return Entry{}, wrong(node.Line, "%s has no reason. Add `reason:`, and say why it may fail", entry.Test)
	case entry.Expires == "":
		return Entry{}, wrong(node.Line, "%s has no expiry. Add its last day, such as `expires: %s`", entry.Test, example)
	case err != nil:
		return Entry{}, wrong(node.Line, "%s expires on %q, which is no date in the form YYYY-MM-DD, such as %s", entry.Test, entry.Expires, example)
	case lastDay.After(today.AddDate(0, 0, maxDays)):
		return Entry{}, wrong(node.Line, "%s expires on %s, which is more than a year from now. Give a nearer day, such as %s", entry.Test, entry.Expires, example)
	}
	entry.Expired = lastDay.Before(today)
	return entry, nil
}

func readFields(node *yaml.Node) (map[string]string, error) {
	if node.Kind != yaml.MappingNode {
		return nil, wrong(node.Line, "an entry must have the keys test, reason and expires")
	}
	keys, fields := []string{"test", "reason", "expires"}, map[string]string{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
		name := strings.ToLower(key.Value)
		_, twice := fields[name]
		switch {
		case !slices.Contains(keys, name):
			return nil, fault.New(fault.Quarantine, "%s:%d: the key %s is none of test, reason and expires.%s", File, key.Line, key.Value, fault.Suggest(name, keys))
		case twice:
			return nil, wrong(key.Line, "%s is given twice. Start each entry with `- `", key.Value)
		case value.Kind != yaml.ScalarNode || !strings.HasPrefix(value.Tag, "!!"):
			return nil, wrong(key.Line, "%s must be text, so put it in single quotes", key.Value)
		}
		fields[name] = textOf(value, name != "expires")
	}
	return fields, nil
}

func textOf(value *yaml.Node, mayHaveHash bool) string {
	if value.Tag == "!!null" {
		return ""
	}
	if mayHaveHash && value.Style == 0 && hashInText.MatchString(value.LineComment) {
		rest, _, _ := strings.Cut(value.LineComment, " # ")
		return strings.TrimSpace(value.Value + " " + rest)
	}
	return strings.TrimSpace(value.Value)
}
