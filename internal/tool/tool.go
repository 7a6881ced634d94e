// Package tool is how a tool is declared, once, for the command line, the terminal, the socket and MCP.
//
// A tool's input is a struct, and the tags of each field say how it is given:
//
//   - json names the argument and, with hyphens, its flag.
//   - help describes it. Without this tag it has no flag and is not in the MCP schema.
//   - argument also makes it the command's one bare argument, or all of them if it is a List.
//   - dashed gives it the arguments after `--`, in place of a flag.
//   - terminal offers it only on the command line, and flag offers it only to programs.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/results"
)

// Place says where a tool runs.
type Place int

// The places.
const (
	// Anywhere needs no project.
	Anywhere Place = iota
	// Local needs the project, and no coordinator.
	Local
	// Upkeep asks the daemon if one is running, and is answered locally if not. It reads no
	// settings, so that it works while they are broken.
	Upkeep
	// Coordinator needs one: the daemon's, or the command's own.
	Coordinator
)

// Effect is the most that a tool may change, with any arguments. An agent's program decides by it whether to ask its user first.
type Effect int

// The effects. There is no default, so that each tool must say.
const (
	// ReadOnly tools only report. They run none of the project's code.
	ReadOnly Effect = iota + 1
	// Contained tools may run the project's tests and checkers. Probe writes only its own state, the test databases, and the reports that the call names.
	Contained
	// Destructive tools may change or remove what is the user's: real data, the project's files, or another caller's run.
	Destructive
)

// Tool is one declaration.
type Tool struct {
	Name    string
	Summary string
	// Guide tells an agent when to use the tool, and how to read its answer.
	Guide  string
	Place  Place
	Effect Effect
	// Set is the name under which MCP serves it with its kin. Daily tools are also in the set of that name.
	Set   string
	Daily bool
	// View shows the result on a terminal.
	View View
	// Repeats, if set, names the tool whose result this call will give, so that the terminal uses that one's
	// View. It is asked before the call, and returns "" if there is none.
	Repeats func(call *Call, input any) string
	// Configured tools read the settings, as all do that need a coordinator.
	Configured bool
	// Portable tools are Local, and need nothing of the caller's process. If a daemon is up, the probe binary has it run them.
	Portable bool
	// Recorded tools become the project's last run, for get_failures and rerun_failed.
	Recorded bool
	// Detailed tools answer with failures in the detailed form.
	Detailed bool
	// Prompt tools answer with a value.prompt, which MCP also offers as a prompt. With OnlyPrompt it offers nothing else.
	Prompt, OnlyPrompt bool
	// Finding tools have done their job when they answer failed, so that MCP marks only an error as one.
	Finding bool
	// Lasting tools go on in the daemon when their caller leaves.
	Lasting bool
	// Resident tools leave something in the daemon, and cannot do without one.
	Resident bool
	// Group, if set, is the first word of Name, and a command that has the rest as a subcommand.
	Group string
	// NewInput returns a pointer to an empty input.
	NewInput func() any

	run   func(context.Context, *Call, any) (results.Result, error)
	check func(*Call, any) error
}

// Declare gives a tool its typed input. check, if not nil, finds bad input before anything is started.
func Declare[Input any](t Tool, check func(*Call, Input) error, run func(context.Context, *Call, Input) (results.Result, error)) Tool {
	t.NewInput = func() any { return new(Input) }
	t.run = func(ctx context.Context, call *Call, input any) (results.Result, error) {
		return run(ctx, call, *input.(*Input))
	}
	t.check = func(call *Call, input any) error {
		if check == nil {
			return nil
		}
		return check(call, *input.(*Input))
	}
	return t
}

// MayBeSuggested reports whether the answer to a typo may name the tool. Such advice is often taken unread.
// A daily tool destroys nothing unless the caller's own code does.
func (t Tool) MayBeSuggested() bool { return t.Effect != Destructive || t.Daily }

// Check reports bad input.
func (t Tool) Check(call *Call, input any) error { return t.check(call, input) }

// Run runs the tool as part of a call that is under way.
func (t Tool) Run(ctx context.Context, call *Call, input any) (results.Result, error) {
	return t.run(ctx, call, input)
}

// Decode reads the tool's input from JSON, refusing arguments that it does not have.
func (t Tool) Decode(arguments json.RawMessage) (any, error) {
	input := t.NewInput()
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(input)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return nil, fault.New(fault.Usage, "%s: %s cannot be a %s. See `probe %s --help`.", t.Name, wrong.Field, wrong.Value, t.Name)
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "%s: %s. See `probe %s --help`.", t.Name, strings.TrimPrefix(err.Error(), "json: "), t.Name)
	}
	return input, nil
}

// Registry is every tool.
type Registry []Tool

// Has reports whether a tool has exactly that name.
func (r Registry) Has(name string) bool {
	return slices.ContainsFunc(r, func(t Tool) bool { return t.Name == name })
}

// Find looks a tool up by its name, with underscores or hyphens.
func (r Registry) Find(name string) (Tool, error) {
	canonical := strings.ReplaceAll(name, "-", "_")
	if at := slices.IndexFunc(r, func(t Tool) bool { return t.Name == canonical }); at >= 0 {
		return r[at], nil
	}
	var names []string
	for _, t := range r {
		if t.MayBeSuggested() {
			names = append(names, t.Name)
		}
	}
	return Tool{}, fault.New(fault.Usage, "There is no command %q.%s `probe` runs tests, and --help lists the rest.", name, fault.Suggest(canonical, names))
}
