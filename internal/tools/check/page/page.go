// Package page is probe_browser: a smoke check of one page, in a browser that a runner keeps.
package page

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"

	"probe/internal/base/atomicfile"
	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/internal/tools/check"
	"probe/internal/tools/snippet"
	"probe/results"
)

// Input is the arguments of probe_browser.
type Input struct {
	URL        string    `json:"url,omitempty" argument:"URL" help:"the page's 'URL', or a path such as /login"`
	Contains   tool.List `json:"contains,omitempty" help:"the page must show each 'TEXT'"`
	Absent     tool.List `json:"absent,omitempty" help:"the page must not show any 'TEXT'"`
	HTTPStatus *int      `json:"http_status,omitempty" help:"the page's status must be 'N' (default: any below 400)"`
	Steps      Steps     `json:"steps,omitempty" help:"first do these 'STEPS', a JSON list such as [{\"action\":\"fill\",\"selector\":\"#q\",\"value\":\"mug\"},{\"action\":\"click\",\"selector\":\"text=Search\"},{\"action\":\"goto\",\"url\":\"/cart\"}]"`
	Screenshot string    `json:"screenshot,omitempty" help:"on a failure, write a PNG to 'FILE'"`
	Engine     string    `json:"engine,omitempty" help:"use the browser of this 'KIND': auto, chromium or lightpanda"`
	TimeoutMS  *int      `json:"timeout_ms,omitempty" help:"wait for the page up to 'N' milliseconds (default 8000); 0 for no limit"`
}

// Value is the value of a result.
type Value struct {
	Engine     string `json:"engine"`
	Persistent bool   `json:"persistent"`
	PID        int    `json:"pid,omitempty"`
	// URL is where the visit ended. A green result has it only if that is not the page that was asked for.
	URL string `json:"url,omitempty"`
	// The rest is for a result that is not green.
	HTTPStatus int      `json:"http_status,omitempty"`
	Console    []string `json:"console,omitempty"`
	Screenshot string   `json:"screenshot,omitempty"`
}

// Service has the runners.
type Service struct {
	Coordinator *coord.Coordinator
	Snippets    *snippet.Service
	// InDaemon means that they outlive the call.
	InDaemon bool
}

// Vet finds what is wrong with the input or the machine, without starting anything.
func Vet(call *tool.Call, in Input) error {
	_, err := in.request(call)
	return err
}

// request leaves paths as they are.
func (in Input) request(call *tool.Call) (request task.Browse, err error) {
	settings := call.Config.Checks.Browser
	limit, err := check.LimitOf(in.TimeoutMS, "browser.timeout_ms", settings.Timeout)
	if err != nil {
		return request, err
	}
	request = task.Browse{Contains: in.Contains, Absent: in.Absent, Screenshot: in.Screenshot != "", Timeout: limit.Duration}
	if in.HTTPStatus != nil {
		request.Status = *in.HTTPStatus
		if request.Status < 100 || request.Status > 599 {
			return request, fault.New(fault.Usage, "--http-status is %d. Give one from 100 to 599.", request.Status)
		}
	}
	if slices.ContainsFunc(slices.Concat(in.Contains, in.Absent), func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return request, fault.New(fault.Usage, "--contains or --absent is blank, which any page has. Give it text.")
	}
	if err := checkScreenshot(in.Screenshot, call.Cwd); err != nil {
		return request, err
	}
	request.Steps, err = in.Steps.after(in.URL)
	if err != nil {
		return request, err
	}
	engine := cmp.Or(strings.ToLower(in.Engine), settings.Engine)
	if !slices.Contains(config.Engines(), engine) {
		return request, fault.New(fault.Usage, "--engine is %q. Give auto, chromium or lightpanda.", in.Engine)
	}
	request.Binary, request.Lightpanda, err = findBrowser(call, engine, len(request.Steps) > 1)
	if err == nil && request.Lightpanda && request.Status != 0 {
		err = fault.New(fault.Unsupported, "Lightpanda does not report the HTTP status. Leave out --http-status, or use Chromium.")
	}
	return request, err
}

// Check answers one call.
func (s Service) Check(ctx context.Context, call *tool.Call, in Input) (results.Result, error) {
	request, err := in.request(call)
	if err == nil {
		err = s.resolve(ctx, call, request.Steps)
	}
	if err != nil {
		return results.Result{}, err
	}
	request.Keep = s.InDaemon && call.Config.Checks.Browser.Persistent
	call.Report(tool.Progress{Phase: "Opening " + request.Steps[0].URL})
	browsed, err := check.Consult[task.Browsed](ctx, s.Coordinator, call, task.KindBrowse, request)
	if err != nil {
		return results.Result{}, err
	}
	value := Value{Engine: config.Chromium, Persistent: browsed.PID != 0, PID: browsed.PID, URL: browsed.URL}
	if request.Lightpanda {
		value.Engine = config.Lightpanda
	}
	var failures []results.Failure
	for _, message := range browsed.Failures {
		row := check.AsError(browsed.ErrorID, check.Failure(message, "", 0))
		row.Trace, row.Output = browsed.Console, display.Printable(browsed.Text)
		failures = append(failures, row)
		value.HTTPStatus, value.Console = browsed.Status, browsed.Console[:min(len(browsed.Console), 5)]
	}
	if browsed.Screenshot != nil {
		path := project.Absolute(in.Screenshot, call.Cwd)
		if err := atomicfile.WriteUserFile(path, marked(browsed.Screenshot)); err != nil {
			failures = append(failures, results.Failure{ID: string(fault.Usage), Message: "--screenshot cannot be written: " + err.Error() + ". Name a file in a folder that you can write to."})
		} else {
			value.Screenshot = strings.TrimPrefix(path, call.Project.Root+"/")
		}
	}
	return check.Verdict(failures, value), nil
}

// resolve joins a path to the origin of the URL before it, and the first to the app's.
func (s Service) resolve(ctx context.Context, call *tool.Call, steps []task.Step) (err error) {
	base := ""
	for i, step := range steps {
		if step.Action != task.Goto {
			continue
		}
		if !strings.HasPrefix(step.URL, "/") {
			parsed, _ := url.Parse(step.URL)
			base = parsed.Scheme + "://" + parsed.Host
			continue
		}
		if base == "" {
			base, err = s.appURL(ctx, call)
			if err != nil {
				return err
			}
		}
		steps[i].URL = strings.TrimSuffix(base, "/") + step.URL
	}
	return nil
}

// appURL leaves .env to PHP.
func (s Service) appURL(ctx context.Context, call *tool.Call) (string, error) {
	base := cmp.Or(call.Config.Checks.Browser.BaseURL, call.Env.Get("APP_URL"))
	if _, noApp := os.Stat(call.Project.Path("bootstrap/app.php")); base == "" && noApp == nil {
		script, err := s.Snippets.Script(call, snippet.Input{Code: `return config('app.url');`})
		if err != nil {
			return "", err
		}
		result, err := script.Returning(4096).Run(ctx, nil)
		if err != nil {
			return "", err
		}
		value, _ := result.Value.(json.RawMessage)
		_ = json.Unmarshal(value, &base)
	}
	if !isWeb(base) {
		return "", fault.New(fault.Usage, "A path needs an http or https address to be joined to, and the app gives %q. Give a whole URL, or set PROBE_BASE_URL or APP_URL.", base)
	}
	return base, nil
}

func isWeb(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}
