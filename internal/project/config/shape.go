package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	leadingZero  = regexp.MustCompile(`^[-+]?0\d+$`)
	bareNegation = regexp.MustCompile(`^(&\S+\s+)?!\s`)
	tabIndent    = regexp.MustCompile(`(?m)^ *\t`)
)

// parseShape returns the file's top node. It refuses YAML that is valid but would be read as something other than its author meant.
func parseShape(text []byte) (root *yaml.Node, err error) {
	lines := strings.Split(string(text), "\n")
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && tabIndent.Match(text):
			return nil, fmt.Errorf("%w (indent with spaces, not tabs)", err)
		case err != nil:
			return nil, err
		case document.Content[0].Tag == "!!null":
			continue
		case root != nil:
			return nil, fmt.Errorf("line %d: --- starts a second document, which would be ignored", document.Line)
		}
		root = document.Content[0]
		if err := checkNode(root, lines); err != nil {
			return nil, err
		}
	}
}

func checkNode(node *yaml.Node, lines []string) error {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && leadingZero.MatchString(node.Value) {
		return fmt.Errorf("line %d: the leading zero makes %s an octal number", node.Line, node.Value)
	}
	if node.Kind == yaml.ScalarNode && strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		return fmt.Errorf("line %d: put %s in quotes, or YAML takes it for a tag", node.Line, node.Tag)
	}
	if node.Kind == yaml.ScalarNode && lostNegation(node, lines) {
		return fmt.Errorf("line %d: put the text in quotes, or YAML drops the ! before it", node.Line)
	}
	keys := map[string]bool{}
	for i, child := range node.Content {
		if key := strings.ToLower(child.Value); node.Kind == yaml.MappingNode && i%2 == 0 {
			if keys[key] {
				return fmt.Errorf("line %d: %s is given twice", child.Line, child.Value)
			}
			keys[key] = true
		}
		if err := checkNode(child, lines); err != nil {
			return err
		}
	}
	return nil
}

// lostNegation reports whether the text was written after a bare "! ". YAML takes that for a tag, and leaves no trace of it in the node.
func lostNegation(node *yaml.Node, lines []string) bool {
	if node.Line > len(lines) {
		return false
	}
	line := []rune(lines[node.Line-1])
	return bareNegation.MatchString(string(line[min(node.Column-1, len(line)):]))
}
