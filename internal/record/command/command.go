// Package command judges the shell commands that tests start: which only read, so that running one
// again shows whether it still gives the same, and which a project's settings describe.
//
// A command may come from stored records, so nothing is run here that ReadsOnly has not accepted.
package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Line is a command line, as the programs that it runs.
type Line struct {
	text     string
	programs []program
	// opaque means that it may run programs that are not listed, or that it reads a file through the shell.
	opaque bool
	// writes means that it sends output to a file.
	writes bool
}

type program struct {
	// words has an empty one for each that the shell computes.
	words    []string
	computed bool
	// piped means that it reads another's output.
	piped bool
}

// Parse never fails: a line that it cannot follow is neither read-only nor described by a setting.
func Parse(text string) Line {
	line := Line{text: text}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 {
		line.opaque = true
		return line
	}
	for _, statement := range file.Stmts {
		line.add(statement, false)
	}
	return line
}

func (l *Line) add(statement *syntax.Stmt, piped bool) {
	l.opaque = l.opaque || statement.Background
	for _, redirect := range statement.Redirs {
		target, _ := l.word(redirect.Word)
		switch {
		case redirect.Op == syntax.DplOut && (target == "1" || target == "2"), target == "/dev/null":
		case redirect.Op == syntax.RdrOut, redirect.Op == syntax.AppOut:
			l.writes = true
		default:
			l.opaque = true
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		l.add(command.X, piped)
		l.add(command.Y, command.Op == syntax.Pipe)
	case *syntax.CallExpr:
		l.opaque = l.opaque || len(command.Assigns) > 0 || len(command.Args) == 0
		l.addProgram(command.Args, piped)
	default:
		l.opaque = true
	}
}

func (l *Line) addProgram(arguments []*syntax.Word, piped bool) {
	p := program{piped: piped}
	for _, argument := range arguments {
		word, literal := l.word(argument)
		p.words, p.computed = append(p.words, word), p.computed || !literal
	}
	// Symfony's Process puts this before every command.
	if len(p.words) > 1 && p.words[0] == "exec" {
		p.words = p.words[1:]
	}
	if len(p.words) > 0 {
		l.programs = append(l.programs, p)
	}
}

// word returns the text of a word that holds no variable, pattern or other command.
func (l *Line) word(word *syntax.Word) (text string, literal bool) {
	literal = true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst:
			l.opaque, literal = true, false
		case *syntax.ParamExp, *syntax.ArithmExp:
			literal = false
		}
		return true
	})
	for _, part := range word.Parts {
		if unquoted, is := part.(*syntax.Lit); is && strings.ContainsAny(unquoted.Value, "*?[") {
			literal = false
		}
	}
	if !literal {
		return "", false
	}
	fields, err := expand.Fields(&expand.Config{}, word)
	if err != nil || len(fields) != 1 {
		return "", false
	}
	return fields[0], true
}

// Account is how a line's programs are known to the settings.
type Account struct {
	// Entries are those of the setting that describe a program. Questions are the read-only commands beside them, each as a line of its own.
	Entries, Questions []string
	// Unknown names the first program that is neither, and is empty if there is none.
	Unknown string
}

// AccountBy holds the line against a setting's entries. Each is the first words of a command, and the longest that fits a program counts.
func (l Line) AccountBy(entries []string) (account Account) {
	inFolder := ""
	for _, p := range l.programs {
		entry := p.longestOf(entries)
		switch {
		case p.readsOnly() && p.words[0] == "cd":
			inFolder += p.String() + " && "
		case p.readsOnly() && !p.piped:
			account.Questions = append(account.Questions, inFolder+p.String())
		case p.readsOnly():
		case entry != "":
			account.Entries = append(account.Entries, entry)
		default:
			return Account{Unknown: p.name()}
		}
	}
	if l.opaque {
		return Account{Unknown: "a shell command"}
	}
	return account
}

func (p program) longestOf(entries []string) (longest string) {
	for _, entry := range entries {
		if p.startsWith(strings.Fields(entry)) && len(entry) > len(longest) {
			longest = entry
		}
	}
	return longest
}

// name is a word or two for a message.
func (p program) name() string {
	switch name := path.Base(p.words[0]); {
	case p.words[0] == "":
		return "a shell command"
	case name == "git" && len(p.words) > 1:
		return name + " " + p.words[1]
	default:
		return name
	}
}

// String quotes the words for a shell.
func (p program) String() string {
	quoted := make([]string, len(p.words))
	for i, word := range p.words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// startsWith lets a bare name stand for the program in any folder.
func (p program) startsWith(words []string) bool {
	if len(words) == 0 || len(words) > len(p.words) {
		return false
	}
	return (words[0] == p.words[0] || words[0] == path.Base(p.words[0])) && slices.Equal(words[1:], p.words[1:len(words)])
}
