package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"probe/internal/base/display"
)

const maxConsoleLines = 20

// helper runs in each document, before the page's own scripts.
//
//go:embed helper.js
var helper string

// tab is a page in a browser context of its own, and what has been heard of it.
type tab struct {
	ctx     context.Context
	cancel  context.CancelFunc
	frame   cdp.FrameID
	dialogs sync.WaitGroup

	mu      sync.Mutex
	heard   heard
	pending map[network.RequestID]bool
}

type heard struct {
	// status is that of the document, and navigating says that another is on its way.
	status     int
	navigating bool
	// broken is why there is no document.
	broken   string
	requests int
	console  []string
}

func newTab(browser context.Context) *tab {
	t := &tab{pending: map[network.RequestID]bool{}}
	t.ctx, t.cancel = chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	return t
}

func (t *tab) open() error {
	if _, err := chromedp.Call(t.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: helper}); err != nil {
		return err
	}
	own := chromedp.FromContext(t.ctx)
	t.frame = cdp.FrameID(own.Target.TargetID)
	_, err := chromedp.CallBrowser(t.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: own.BrowserContextID})
	return cmp.Or(err, chromedp.Listen(t.ctx, t.hear))
}

func (t *tab) answers() bool {
	ctx, cancel := context.WithTimeout(t.ctx, answerWait)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("true"))
	return err == nil
}

func (t *tab) close() {
	t.cancel()
	t.dialogs.Wait()
}

func (t *tab) news() heard {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard.requests = len(t.pending)
	return t.heard
}

func (t *tab) hear(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if slices.Contains([]network.ResourceType{network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch}, e.Type) && e.LoaderID != "" {
			t.pending[e.RequestID] = true
		} else if e.Type == network.ResourceTypeDocument && e.FrameID == t.frame {
			t.heard.navigating = true
		}
	case *network.EventResponseReceived:
		if e.Type == network.ResourceTypeDocument && e.FrameID == t.frame {
			t.heard.status = int(e.Response.Status)
		}
	case *network.EventLoadingFinished:
		delete(t.pending, e.RequestID)
	case *network.EventLoadingFailed:
		delete(t.pending, e.RequestID)
	case *page.EventFrameRequestedNavigation:
		t.heard.navigating = t.heard.navigating || e.FrameID == t.frame && e.Disposition == page.ClientNavigationDispositionCurrentTab
	case *page.EventFrameNavigated:
		if e.Frame.ID == t.frame {
			t.heard.navigating, t.heard.broken = false, ""
			if e.Frame.UnreachableURL != "" {
				t.heard.broken = e.Frame.UnreachableURL + " did not load"
			}
			clear(t.pending)
		}
	case *page.EventFrameStoppedLoading:
		t.heard.navigating = t.heard.navigating && e.FrameID != t.frame
	case *inspector.EventTargetCrashed:
		t.heard.broken = "the page crashed"
	case *page.EventJavascriptDialogOpening:
		// A dialog would hold up the page for good.
		if t.ctx.Err() == nil {
			t.dialogs.Go(func() {
				_, _ = chromedp.Call(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			})
		}
	default:
		if line := consoleError(event); line != "" && len(t.heard.console) < maxConsoleLines {
			t.heard.console = append(t.heard.console, display.Gist(line))
		}
	}
}

// consoleError is the red line that an event would put in the console, if any.
func consoleError(event any) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			return e.ExceptionDetails.Text + " " + shown(thrown)
		}
		return e.ExceptionDetails.Text
	case *runtime.EventConsoleAPICalled:
		var words []string
		for _, argument := range e.Args {
			words = append(words, shown(argument))
		}
		if e.Type == runtime.ConsoleAPICalledTypeError || e.Type == runtime.ConsoleAPICalledTypeAssert {
			return strings.Join(words, " ")
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError && !strings.HasSuffix(e.Entry.URL, "/favicon.ico") {
			return fmt.Sprint(e.Entry.Text, " ", e.Entry.URL)
		}
	}
	return ""
}

func shown(value *runtime.RemoteObject) string {
	var text string
	if json.Unmarshal(value.Value, &text) == nil {
		return text
	}
	return cmp.Or(value.Description, string(value.Value), string(value.Type))
}
