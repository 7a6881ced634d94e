package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/protocol/task"
)

const (
	lookEvery = 15 * time.Millisecond
	// restless is how long a page's timers and images may keep it from counting as done. Some never end.
	restless = 3 * time.Second
	// grace is how long a page that is done may still make a failure good.
	grace     = time.Second
	shownText = 2000
)

// failure is a fault of the page's.
type failure string

func (f failure) Error() string { return string(f) }

// visit is one request on a tab.
type visit struct {
	*tab
	ctx     context.Context
	request task.Browse
	// acted is when the last step was done, and url and content are as last seen.
	acted   time.Time
	url     string
	content content
	// asked is the address of the last goto.
	asked string
}

func (t *tab) visit(ctx context.Context, request task.Browse) (browsed task.Browsed) {
	bounded, cancel := program.Limit{Duration: request.Timeout, Setting: "browser.timeout_ms"}.Bound(t.ctx, "The page")
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	v := &visit{tab: t, ctx: bounded, request: request}
	var err error
	for i := 0; i < len(request.Steps) && err == nil; i++ {
		err = v.do(request.Steps[i], i)
		v.acted = time.Now()
	}
	if err == nil {
		browsed.Failures, err = v.judge()
	}
	if own := failure(""); errors.As(err, &own) {
		browsed.Failures = []string{string(own)}
	} else if known := (*fault.Error)(nil); errors.As(err, &known) || errors.As(context.Cause(bounded), &known) && err != nil {
		browsed.ErrorID, browsed.Failures = known.ID, []string{known.Message}
	} else if err != nil {
		browsed.ErrorID, browsed.Failures = fault.ToolFailed, []string{"Chromium failed: " + display.Gist(err.Error()) + ". Run it again."}
	}
	if len(browsed.Failures) > 0 && ctx.Err() == nil {
		v.describe(&browsed)
	} else if strings.TrimSuffix(v.url, "/") != strings.TrimSuffix(v.asked, "/") {
		browsed.URL = v.url
	}
	return browsed
}

// describe adds what helps to see why the visit failed, as far as the page still answers.
func (v *visit) describe(browsed *task.Browsed) {
	var cancel context.CancelFunc
	v.ctx, cancel = context.WithTimeout(v.tab.ctx, restless)
	defer cancel()
	heard := v.news()
	browsed.Status, browsed.URL, browsed.Console = heard.status, v.url, heard.console
	if heard.navigating || browsed.ErrorID == fault.Unreachable {
		return
	}
	if v.ask("read", false, &v.content) == nil {
		browsed.Text = display.Cut(v.content.Texts[0], shownText)
	}
	if v.request.Screenshot {
		browsed.Screenshot, _ = chromedp.Run(v.ctx, chromedp.CaptureScreenshot())
	}
}

// ask calls the helper. It fails while one document gives way to the next.
func (v *visit) ask(function string, argument, answer any) error {
	encoded, _ := json.Marshal(argument)
	text, err := chromedp.Run(v.ctx, chromedp.Evaluate[string](fmt.Sprintf("JSON.stringify(window.__probe.%s(%s))", function, encoded)))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), answer)
}

func (v *visit) pause() error {
	select {
	case <-v.ctx.Done():
	case <-time.After(lookEvery):
	}
	return context.Cause(v.ctx)
}

// pulse says whether there is a document to look at, and whether it has finished its work.
func (v *visit) pulse() (there, done bool) {
	var state struct {
		URL            string
		Parsed, Loaded bool
		Timers         int
	}
	before := v.news()
	if before.navigating || v.ask("pulse", nil, &state) != nil {
		return false, false
	}
	heard := v.news()
	v.url, there = state.URL, state.Parsed && !heard.navigating
	return there, there && before.requests+heard.requests == 0 && (state.Loaded && state.Timers == 0 || time.Since(v.acted) > restless)
}

// settle waits for the page's scripts to be ready for a step, but not for a request that stays open.
func (v *visit) settle() error {
	for calm := 0; ; {
		there, done := v.pulse()
		calm++
		if !done {
			calm = 0
		}
		if calm > 1 || there && time.Since(v.acted) > grace {
			return nil
		}
		if err := v.pause(); err != nil {
			return err
		}
	}
}

func (v *visit) do(step task.Step, number int) error {
	if number > 0 {
		if err := v.settle(); err != nil {
			return err
		}
	}
	if step.Action == task.Goto {
		// The page that is left would never be judged.
		if status := v.news().status; status >= http.StatusBadRequest && status != v.request.Status {
			return failure(fmt.Sprintf("the HTTP status is %d before the step to %s", status, step.URL))
		}
		v.asked = step.URL
		return v.open(step.URL)
	}
	for waiting := "the page does not answer"; ; {
		var outcome struct {
			Waiting, Invalid, Refused string
			X, Y                      float64
		}
		err := v.ask("act", step, &outcome)
		switch {
		case err != nil:
		case outcome.Invalid != "":
			return fault.New(fault.Usage, "The selector %q is not valid CSS. Fix it, or write text=WORDS.", step.Selector)
		case outcome.Refused != "":
			return failure(fmt.Sprintf("cannot %s %s: %s", step.Action, step.Selector, outcome.Refused))
		case outcome.Waiting != "":
			waiting = outcome.Waiting
		case step.Action == task.Click:
			return chromedp.Do(v.ctx, chromedp.MouseClickXY(outcome.X, outcome.Y))
		default:
			return nil
		}
		if v.pause() != nil {
			return failure(fmt.Sprintf("cannot %s %s within %d ms: %s", step.Action, step.Selector, v.request.Timeout.Milliseconds(), waiting))
		}
	}
}

func (v *visit) open(address string) error {
	switch went, err := chromedp.Call(v.ctx, page.Navigate, page.NavigateParams{URL: address}); {
	case err != nil:
		return err
	case went.IsDownload:
		return failure(address + " is a download, and not a page")
	case went.ErrorText == "net::ERR_TOO_MANY_REDIRECTS":
		return failure(address + " redirects without end")
	case strings.HasPrefix(went.ErrorText, "net::ERR_CERT_"):
		return fault.New(fault.Unreachable, "%s cannot be opened: %s. Have Chromium trust the site's certificate, or use http.", address, went.ErrorText)
	case went.ErrorText == "net::ERR_ABORTED" && v.news().status == http.StatusNoContent:
		return failure(address + " answers 204, and has no page")
	case went.ErrorText != "" && v.news().status < http.StatusBadRequest:
		return fault.New(fault.Unreachable, "%s cannot be opened: %s. Start the app's server, or check the address.", address, went.ErrorText)
	}
	return nil
}

// judge passes as soon as the wanted text is there. That some text is absent, or missing, holds only once the page is done.
func (v *visit) judge() (failures []string, err error) {
	hasty := len(v.request.Absent) == 0 && len(v.request.Contains) > 0 && len(v.request.Steps) == 1
	withMarkup := slices.ContainsFunc(slices.Concat(v.request.Contains, v.request.Absent), isMarkup)
	busy, calm, seen := time.Now(), 0, false
	for ; err == nil; err = v.pause() {
		there, done := v.pulse()
		heard := v.news()
		if heard.broken != "" && heard.status < http.StatusBadRequest {
			return nil, failure(heard.broken)
		}
		calm++
		if !done {
			busy, calm = time.Now(), 0
		}
		if !there || v.ask("read", withMarkup, &v.content) != nil {
			// A look that the time limit cuts short says nothing against the one before it.
			seen = seen && v.ctx.Err() != nil
			continue
		}
		seen = true
		if heard.broken != "" {
			// What shows is Chromium's own page about an empty response.
			v.content = content{Texts: []string{""}}
		}
		failures = append(v.statusFailures(heard.status), v.content.failures(v.request)...)
		if len(failures) == 0 && (hasty || calm > 1) || calm > 1 && time.Since(busy) > grace {
			return failures, nil
		}
	}
	// A page that is still waiting for a request may yet show what should be absent.
	if len(failures) == 0 && (!seen || len(v.request.Absent) > 0) {
		return nil, err
	}
	return failures, nil
}

func (v *visit) statusFailures(status int) []string {
	if want := v.request.Status; want != 0 && status != want {
		return []string{fmt.Sprintf("the HTTP status is %d, and should be %d", status, want)}
	} else if want == 0 && status >= http.StatusBadRequest {
		return []string{fmt.Sprintf("the HTTP status is %d; pass --http-status if that is right", status)}
	}
	return nil
}
