package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"probe/internal/environ"
	"probe/internal/fault"
	"probe/internal/fleet"
	"probe/internal/subprocess"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/results"
)

// The shell's exit codes for a program that cannot be run, and one that is not there.
const (
	notExecutable = 126
	notFound      = 127
)

var dotenvKey = regexp.MustCompile(`(?m)^(?:\x{FEFF})?[ \t]*(?:export[ \t]+)?["']?([\w.]+)["']?[ \t]*=`)

// attempt is one try at one step.
type attempt struct {
	Step
	call  *tool.Call
	tools tool.Registry
	// watcher is for a tool's progress, and may be nil.
	watcher func(tool.Progress)
	env     environ.Env
	log     *log
}

// environment has none of the keys of .env, so that a step's own app reads them there. Probe's own are never read from it.
func environment(call *tool.Call, s Step) environ.Env {
	dotenv, _ := os.ReadFile(call.Project.Path(".env"))
	var scrubbed []string
	for _, key := range dotenvKey.FindAllSubmatch(dotenv, -1) {
		scrubbed = append(scrubbed, string(key[1]))
	}
	env := call.Env.Keep(func(name string) bool { return !slices.Contains(scrubbed, name) || strings.HasPrefix(name, "PROBE_") })
	for _, pair := range s.Env {
		env = env.With(strings.ReplaceAll(pair, "${PROBE_CHECKOUT}", call.Project.Key()))
	}
	return env
}

// perform gives the entry its verdict. An error means that there is none: the call was cancelled, or the log cannot be written.
func (a attempt) perform(ctx context.Context, e *Entry) (err error) {
	if a.log, err = openLog(a.call.Project.Path(e.Log)); err != nil {
		return err
	}
	began := time.Now()
	bounded, cancel := context.WithTimeoutCause(ctx, a.Timeout, subprocess.ErrTimedOut)
	defer cancel()
	if a.env, e.ServerRun = environment(a.call, a.Step), true; a.Kind == Tool {
		a.invoke(bounded, e)
	} else {
		a.execute(bounded, e)
	}
	if e.Verdict == Errored && errors.Is(context.Cause(bounded), subprocess.ErrTimedOut) {
		// A tool's log has only its answer to being cancelled.
		if e.Message = fmt.Sprintf("timed out after %s and was killed. The step's `timeout` sets the limit.", a.Timeout); a.Kind != Tool {
			e.Message = strings.TrimSpace(e.Message + "\n" + a.log.tail())
		}
	}
	e.Millis = time.Since(began).Milliseconds()
	return cmp.Or(a.log.close(), ctx.Err())
}

func (a attempt) shell(ctx context.Context, command string, stdout, stderr io.Writer) (int, error) {
	// Otherwise only the last line's exit code would count.
	if strings.Contains(command, "\n") {
		command = "set -e; " + command
	}
	return subprocess.Command{
		Path: "/bin/sh", Args: []string{"-c", fmt.Sprintf(`umask %03o; exec /bin/sh -c "$1" sh`, a.call.Umask), "sh", command},
		Dir: a.call.Project.Root, Env: fleet.WithoutSecrets(a.env), Stdout: stdout, Stderr: stderr,
	}.Run(ctx)
}

// execute runs a shell step, or a skill's proof.
func (a attempt) execute(ctx context.Context, e *Entry) {
	unscoped := a.inspect(ctx, e)
	code, err := a.shell(ctx, a.Command+a.Proof, a.log, nil)
	subject := map[string]string{Skill: "its proof "}[a.Kind]
	switch e.ExitCode = &code; {
	case err != nil:
		e.Verdict, e.ExitCode, e.Message = Errored, nil, subject+"did not run: "+err.Error()
	case code == notFound || code == notExecutable:
		e.Verdict, e.Message = Errored, fmt.Sprintf("%sdid not run, since a program is missing or cannot be run (exit %d).\n%s", subject, code, a.log.tail())
	case code != 0:
		e.Verdict, e.Message = Failed, fmt.Sprintf("%sexited with %d.\n%s", subject, code, a.log.tail())
	case unscoped != "":
		e.Verdict, e.Message = Errored, unscoped
	case e.Inspected != nil && *e.Inspected == 0:
		e.Verdict, e.Message = Passed, "inspected nothing, so its pass proves nothing."
	default:
		e.Verdict = Passed
	}
	e.Message = strings.TrimSpace(e.Message)
}

// inspect counts the step's scope, and says why if it cannot.
func (a attempt) inspect(ctx context.Context, e *Entry) string {
	if a.Inspecting == "" {
		return ""
	}
	listed, said := subprocess.Capture{Limit: 16 << 20}, subprocess.Capture{Limit: shownEnd}
	code, err := a.shell(ctx, a.Inspecting, &listed, &said)
	// A grep that finds nothing exits with 1, and says nothing.
	if err != nil || code > 1 || code == 1 && said.String() != "" {
		return fmt.Sprintf("its inspecting command exited with %d, so what it looked at is not known.\n%s", code, Plain(said.String()))
	}
	e.Inspected = new(0)
	for line := range strings.FieldsFuncSeq(listed.String(), func(r rune) bool { return r == '\n' || r == 0 }) {
		if strings.TrimSpace(line) != "" {
			*e.Inspected++
		}
	}
	return ""
}

// invoke runs one of Probe's tools as a call of its own, which get_failures can open.
func (a attempt) invoke(ctx context.Context, e *Entry) {
	call := &tool.Call{Project: a.call.Project, Cwd: a.call.Project.Root, Env: a.env, Umask: a.call.Umask, Session: a.call.Session, Watcher: a.watcher}
	result, err := a.callTool(ctx, call)
	if err != nil {
		result = fault.Result(err)
	}
	e.Verdict, e.Run = cmp.Or(map[results.Status]string{results.Passed: Passed, results.Failed: Failed}[result.Status], Errored), result.Run
	for _, failure := range result.Failures {
		_, _ = fmt.Fprintf(a.log, "%s\n\n", failure.Message)
	}
	if total := max(result.FailuresTotal, len(result.Failures)); total > 1 {
		e.Message = fmt.Sprintf("has %d failures, which get_failures opens. The first:\n%s", total, result.Failures[0].Message)
	} else if total == 1 {
		e.Message = result.Failures[0].Message
	}
	if tests, ok := result.Value.(interface{ Account() *suite.Account }); ok {
		e.Tests = tests.Account()
	}
	if e.Tests != nil {
		listTests(a.log, *e.Tests)
	}
	if e.Tests != nil && e.Verdict == Passed {
		e.Message = describeTests(*e.Tests)
	}
	encoded, _ := result.JSON()
	_, _ = fmt.Fprintf(a.log, "%s\n", encoded)
}

func (a attempt) callTool(ctx context.Context, call *tool.Call) (results.Result, error) {
	t, err := a.tools.Find(a.Tool)
	if err != nil {
		return results.Result{}, err
	}
	input, err := t.Decode(json.RawMessage(cmp.Or(string(a.With), "{}")))
	if err = cmp.Or(err, t.Prepare(call)); err != nil {
		return results.Result{}, err
	}
	if err := t.Check(call, input); err != nil {
		return results.Result{}, err
	}
	return t.Invoke(ctx, call, input), nil
}

func listTests(w io.Writer, account suite.Account) {
	list := func(word string, files []string) {
		for _, file := range files {
			_, _ = fmt.Fprintf(w, "%-8s  %s\n", word, file)
		}
	}
	list("left out", account.LeftOut)
	list("ran", account.Ran)
	list("reused", account.Reused)
}

func describeTests(account suite.Account) string {
	text := fmt.Sprintf("test files: %d run, %d reused", len(account.Ran), len(account.Reused))
	if len(account.LeftOut) > 0 {
		text += fmt.Sprintf(", %d left out", len(account.LeftOut))
	}
	if account.Filtered {
		text += ", under a filter"
	}
	return text + "."
}

// absentProgram is a sentence if the step's command starts with a program that is not on disk.
func absentProgram(call *tool.Call, s Step) string {
	const builtins = " . : [ alias case cd command echo eval exec exit export false for if kill printf pwd read set test trap true type ulimit umask unset until wait while "
	program := programOf(s.Command + s.Proof)
	if program == "" || strings.Contains(builtins, " "+program+" ") || environment(call, s).LookPath(program, call.Project.Root) != "" {
		return ""
	}
	return fmt.Sprintf("The step %s runs %s, which is not on disk.", s.ID, program)
}
