package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"probe/internal/base/environ"
	"probe/internal/base/subprocess"
	"probe/internal/protocol/fleet"
	"probe/internal/tool"
)

var errTimedOut = errors.New("the time is up")

// The shell's exit codes for a program that cannot be run, and one that is not there.
const (
	notExecutable = 126
	notFound      = 127
)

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

// perform gives the entry its verdict. An error means that there is none: the call was cancelled, or the log cannot be written.
func (a attempt) perform(ctx context.Context, e *Entry) (err error) {
	a.log, err = openLog(a.call.Project.Path(e.Log))
	if err != nil {
		return err
	}
	began := time.Now()
	bounded, cancel := context.WithTimeoutCause(ctx, a.Timeout, errTimedOut)
	defer cancel()
	a.env, e.ServerRun = environment(a.call, a.Step), true
	if a.Kind == Tool {
		a.invoke(bounded, e)
	} else {
		a.execute(bounded, e)
	}
	if e.Verdict == Errored && errors.Is(context.Cause(bounded), errTimedOut) {
		// A tool's log has only its answer to being cancelled.
		e.Message = fmt.Sprintf("timed out after %s and was killed. The step's `timeout` sets the limit.", a.Timeout)
		if a.Kind != Tool {
			e.Message = strings.TrimSpace(e.Message + "\n" + a.log.tail())
		}
	}
	e.Millis = time.Since(began).Milliseconds()
	return cmp.Or(a.log.close(), ctx.Err())
}

func (a attempt) shell(ctx context.Context, command string, stdout, stderr io.Writer) (int, error) {
	return subprocess.Command{
		Path: "/bin/sh", Args: shellArgs(command, a.call.Umask, a.call.OpenFiles),
		Dir: a.call.Project.Root, Env: fleet.WithoutSecrets(a.env), Stdout: stdout, Stderr: stderr,
	}.Run(ctx)
}

// execute runs a shell step, or a skill's proof.
func (a attempt) execute(ctx context.Context, e *Entry) {
	unscoped := a.inspect(ctx, e)
	code, err := a.shell(ctx, a.Command+a.Proof, a.log, nil)
	subject := map[string]string{Skill: "its proof "}[a.Kind]
	e.ExitCode = &code
	switch {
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
