package executor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/runner/worker"
	"probe/results"
)

// refusalType is the exception with which the PHP side gives an error's id and message.
const refusalType = `Probe\Worker\Snippet\Refusal`

var (
	errTimedOut = errors.New("the time is up")
	// PHP names evaluated code after the place that evaluated it.
	snippetFile  = regexp.MustCompile(`/\S*/Snippet/Code\.php\(\d+\) : eval\(\)'d code`)
	snippetFrame = regexp.MustCompile(`^` + snippetFile.String() + `:(\d+)$`)
)

// evaluation is the account of a boot for snippets, of a snippet, or of both.
type evaluation struct {
	*transcript
	job     job
	request task.Snippet
	result  task.Evaluated

	cancel context.CancelCauseFunc
	timer  *time.Timer

	// booted and started say that `prepare`, and the snippet, have begun. sent says that the value has been passed on.
	booted, started, sent bool
	sendErr               error
	migrateError          string
}

func newEvaluation(j job, request task.Snippet, cancel context.CancelCauseFunc) *evaluation {
	return &evaluation{transcript: newTranscript(frames{root: j.project.Root, vendor: request.Vendor}, 0, nil), job: j, request: request, cancel: cancel}
}

// limitTo replaces the time limit. Zero means none.
func (e *evaluation) limitTo(limit time.Duration) {
	if e.timer != nil {
		e.timer.Stop()
	}
	if limit > 0 {
		e.timeout, e.timer = limit, time.AfterFunc(limit, func() { e.cancel(errTimedOut) })
	}
}

func (e *evaluation) receive(line []byte) bool {
	var news struct {
		Event        string
		Answer       string
		Inputs       []string
		MigrateError string `json:"migrate_error"`
		Detail       struct{ Frames []string }
	}
	if !bytes.HasPrefix(line, []byte(`{"event":"trail"`)) && json.Unmarshal(line, &news) != nil {
		return false
	}
	switch news.Event {
	case "booted":
		e.booted, e.migrateError = true, news.MigrateError
	case "snippet":
		e.started = true
		e.limitTo(e.request.Timeout)
	case "loaded":
		if e.result.Forked {
			e.job.noteLoaded(e.began, news.Inputs)
		}
	case "answer":
		if news.Answer != "null" {
			e.result.Value = json.RawMessage(news.Answer)
		}
		e.sent, e.sendErr = true, e.send()
	default:
		for _, frame := range news.Detail.Frames {
			if place := snippetFrame.FindStringSubmatch(frame); place != nil && e.result.Line == 0 {
				e.result.Line, _ = strconv.Atoi(place[1])
			}
		}
		e.transcript.receive(line)
	}
	return false
}

func (e *evaluation) send() error {
	e.result.MigrateError = e.migrateError
	return e.job.sink.Result(e.result)
}

// report gives the job its result, if it has none yet. The evaluation may be nil if there is an error.
func (e *evaluation) report(err error) error {
	if e != nil && e.sent {
		return e.sendErr
	}
	if e != nil && errors.Is(err, worker.ErrAgain) {
		e.exit, err = worker.Exit{Signal: int(syscall.SIGKILL), Output: "The warm PHP process died with it."}, nil
	}
	if err != nil {
		return err
	}
	cause := e.cause()
	switch id, message, _ := strings.Cut(cause.Message, ": "); {
	case cause.Type == refusalType:
		return fault.New(id, "%s", message)
	case e.booted && !e.started:
		return fault.New("config", "The `prepare` setting failed: %s. Fix it in probe.yaml or PROBE_PREPARE.", strings.TrimSuffix(cause.Message, "."))
	}
	if err := e.job.checkSpace(); err != nil {
		return err
	}
	e.result.Fault, e.result.InBoot, e.result.Output = &cause, !e.started, e.printed()
	return e.send()
}

func (e *evaluation) cause() results.Fault {
	var cause results.Fault
	switch {
	case len(e.problems) > 0:
		cause = e.problems[0].Fault
	case e.exit.TimedOut && e.started:
		cause = results.Fault{Type: "Timeout", Message: fmt.Sprintf("timed out after %d ms and was killed. timeout_ms sets the limit.", e.timeout.Milliseconds())}
	case e.exit.TimedOut:
		cause = results.Fault{Type: "Timeout", Message: fmt.Sprintf("timed out after %s and was killed. selective.timeout_ms sets the limit.", e.timeout)}
	default:
		cause = e.death()
	}
	cause.Message = snippetFile.ReplaceAllString(cause.Message, "snippet")
	return cause
}
