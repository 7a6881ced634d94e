package reuse

import (
	"maps"
	"slices"
	"strings"

	"probe/internal/project/ignore"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// MatchesNoFile ends the cause for a pattern of selective.commands that is most likely mistyped.
const MatchesNoFile = "matches no file"

// Commands finds the inputs that stand for the processes that a fork started, into which the recorder cannot see.
type Commands struct {
	ws     *workspace.Workspace
	values *input.Values
	// unmatched has, for each entry of selective.commands, a pattern that matches no file, or nothing.
	unmatched map[string]string
}

// Resolve replaces an observation's commands by those inputs.
func (c *Commands) Resolve(observation *task.Observed) {
	for _, started := range observation.Commands {
		observation.AddExtraKeys(started.Step, c.inputsOf(started)...)
	}
	observation.Commands = nil
}

func (c *Commands) inputsOf(started task.Command) []input.Key {
	root := c.ws.Project.Root
	line := input.ParseCommand(started.Line, root)
	account := line.AccountBy(slices.Collect(maps.Keys(c.ws.Config.Commands)))
	if line.ReadsOnly() {
		account.Questions = []string{started.Line}
	}
	if account.Unknown != "" {
		return input.Everything(started.At + " runs " + account.Unknown)
	}
	var keys []input.Key
	for _, question := range account.Questions {
		key := input.Command.Of(started.Folder + "\t" + strings.ReplaceAll(question, root, input.RootMark))
		if started.Steered || c.values.Value(key) == "" {
			return input.Everything(started.At + " starts a command that Probe cannot repeat, as it cannot with another PATH or GIT_DIR")
		}
		keys = append(keys, key)
	}
	for _, entry := range account.Entries {
		if pattern := c.unmatchedPattern(entry); pattern != "" {
			return input.Everything("selective.commands gives " + entry + " the pattern " + pattern + ", which " + MatchesNoFile)
		}
		keys = append(keys, input.CommandReads.Of(entry), input.AllVariables.Key())
	}
	return keys
}

// unmatchedPattern returns the first of an entry's patterns that matches no file.
func (c *Commands) unmatchedPattern(entry string) string {
	if pattern, known := c.unmatched[entry]; known {
		return pattern
	}
	files := c.values.FilesBehind(input.CommandReads.Of(entry))
	c.unmatched[entry] = ""
	for _, pattern := range c.ws.Config.Commands[entry] {
		var one ignore.Rules
		one.Add(".", pattern)
		if !strings.HasPrefix(pattern, "!") && !slices.ContainsFunc(files, one.Match) {
			c.unmatched[entry] = pattern
			break
		}
	}
	return c.unmatched[entry]
}
