package suite

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/project/ignore"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/command"
	"probe/internal/record/input"
)

// addCommands gives a trail the inputs that stand for the processes that its fork started.
func (s *session) addCommands(trail *task.Trail) {
	for _, started := range trail.Commands {
		trail.AddAlso(started.Step, s.inputsOf(started)...)
	}
	trail.Commands = nil
}

// matchesNoFile ends the cause for a pattern that is most likely mistyped.
const matchesNoFile = "matches no file"

func (s *session) inputsOf(started task.Command) []string {
	line := s.parseCommand(started.Line)
	account := line.AccountBy(slices.Collect(maps.Keys(s.call.Config.Commands)))
	if line.ReadsOnly() {
		account.Questions = []string{started.Line}
	}
	if account.Unknown != "" {
		return input.Everything(started.At + " runs " + account.Unknown)
	}
	var keys []string
	for _, question := range account.Questions {
		key := input.Command + started.Folder + "\t" + strings.ReplaceAll(question, s.call.Project.Root, task.RootMark)
		if started.Steered || s.now.value(key) == "" {
			return input.Everything(started.At + " starts a command that Probe cannot repeat, as it cannot with another PATH or GIT_DIR")
		}
		keys = append(keys, key)
	}
	for _, entry := range account.Entries {
		if pattern := s.now.unmatchedPattern(entry); pattern != "" {
			return input.Everything("selective.commands gives " + entry + " the pattern " + pattern + ", which " + matchesNoFile)
		}
		keys = append(keys, input.CommandReads+entry, input.AllVariables)
	}
	return keys
}

func (s *session) parseCommand(line string) command.Line {
	return command.Parse(strings.ReplaceAll(line, task.RootMark, s.call.Project.Root))
}

// commandOutput is the value of a Command key, given its name.
func (p *present) commandOutput(name string) string {
	folder, line, _ := strings.Cut(name, "\t")
	return input.Short(p.parseCommand(line).Output(p.ctx, p.call.Project.Path(folder), p.call.Env))
}

// filesRead lists the project's files that an entry of selective.commands names. A pattern that
// starts with a folder is followed there, since a snapshot leaves out vendor/ and node_modules/.
func (p *present) filesRead(entry string, files []string) []string {
	var reads ignore.Rules
	for _, pattern := range p.call.Config.Commands[entry] {
		reads.Add(".", pattern)
		start, _ := doublestar.SplitPattern(strings.Trim(pattern, "/") + "/*")
		if start == "." {
			continue
		}
		// What cannot be read here is not read by the command either.
		_ = fs.WalkDir(os.DirFS(p.call.Project.Root), start, func(name string, found fs.DirEntry, err error) error {
			if err == nil && !found.IsDir() {
				files = append(files, name)
			}
			return nil
		})
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !reads.Match(file) })
}

// unmatchedPattern returns the first of an entry's patterns that matches no file.
func (p *present) unmatchedPattern(entry string) string {
	if pattern, known := p.unmatched[entry]; known {
		return pattern
	}
	files := p.filesBehind(input.CommandReads + entry)
	p.unmatched[entry] = ""
	for _, pattern := range p.call.Config.Commands[entry] {
		var one ignore.Rules
		one.Add(".", pattern)
		if !strings.HasPrefix(pattern, "!") && !slices.ContainsFunc(files, one.Match) {
			p.unmatched[entry] = pattern
			break
		}
	}
	return p.unmatched[entry]
}

// checkHistory unsettles a trail that asked git, if a commit or a checkout came after the run began.
// Probe asks git at another moment than the test did, and might have got another answer.
func (p *present) checkHistory(trail *task.Trail, began time.Time) {
	for _, key := range trail.Keys() {
		kind, name := input.Split(key)
		folder, line, _ := strings.Cut(name, "\t")
		if kind != input.Command || !p.parseCommand(line).AsksGit() {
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
