package suite

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"probe/internal/command"
	"probe/internal/input"
	"probe/internal/task"
	"probe/internal/tree"
)

// addCommands gives a trail the inputs that stand for the processes that its fork started.
func (s *session) addCommands(trail *task.Trail) {
	for _, started := range trail.Commands {
		trail.AddAlso(started.Step, s.inputsOf(started)...)
	}
	trail.Commands = nil
}

func (s *session) inputsOf(started task.Command) []string {
	line := command.Parse(started.Line)
	key := input.Command + started.Folder + "\t" + started.Line
	if line.ReadsOnly() && !started.Steered && s.now.value(key) != "" {
		return []string{key}
	}
	entries, described := line.DescribedBy(slices.Collect(maps.Keys(s.call.Config.Commands)))
	if !described {
		return input.Everything(started.At + " runs " + line.Name())
	}
	keys := []string{input.AllVariables}
	for _, entry := range entries {
		keys = append(keys, input.CommandReads+entry)
	}
	return keys
}

// commandOutput is the value of a Command key, given its name.
func (p *present) commandOutput(name string) string {
	folder, line, _ := strings.Cut(name, "\t")
	return input.Short(command.Parse(line).Output(p.ctx, p.call.Project.Path(folder), p.call.Env))
}

// checkHistory unsettles a trail that asked git, if a commit or a checkout came after the run began.
// Probe asks git at another moment than the test did, and might have got another answer.
func (p *present) checkHistory(trail *task.Trail, began time.Time) {
	for _, key := range trail.Keys() {
		kind, name := input.Split(key)
		folder, line, _ := strings.Cut(name, "\t")
		if kind != input.Command || !command.Parse(line).AsksGit() {
			continue
		}
		if _, known := p.gitFiles[folder]; !known {
			p.gitFiles[folder] = command.HistoryFiles(p.ctx, p.call.Project.Path(folder), p.call.Env)
		}
		if slices.ContainsFunc(p.gitFiles[folder], func(file string) bool { return !tree.Stat(file).Predates(began) }) {
			trail.Unsettled = cmp.Or(trail.Unsettled, "git's history")
		}
	}
}
