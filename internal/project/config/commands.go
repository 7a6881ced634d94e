package config

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readCommands reads selective.commands.
func (c *Config) readCommands(r *Reader, node *yaml.Node) {
	c.Commands = map[string][]string{}
	for _, entry := range r.Entries(node, "selective.commands") {
		name := strings.Join(strings.Fields(entry.Key.Value), " ")
		what := "what " + name + " reads"
		if name == "" {
			r.Refuse(entry.Key, "a command of selective.commands cannot be blank.")
		}
		if resolved(entry.Value) == nil {
			r.Refuse(entry.Key, "selective.commands does not say %s. List its files and folders, or give [] if it reads none of the project's.", what)
		}
		c.Commands[name] = r.Texts(entry.Value, what)
		for i, pattern := range c.Commands[name] {
			_, err := path.Match(pattern, "")
			if err != nil || slices.Contains(strings.Split(pattern, "/"), "..") {
				r.Refuse(entry.Value, "%s has %s, which must be a pattern within the project, with its brackets closed.", what, pattern)
			}
			if rest, relative := strings.CutPrefix(pattern, "./"); relative {
				c.Commands[name][i] = "/" + rest
			}
		}
	}
}
