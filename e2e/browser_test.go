package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The words that the tests look for are also in the page's source, where they must not count.
const scriptedPage = `<!doctype html><title>Shop</title><style>h1 { text-transform: uppercase }</style>
<h1></h1><p hidden>Hidden words</p><form method="post" action="/order" target="_blank"><input id="name" name="name"><input id="n" type="number"><button>Send it</button></form>
<script>
  // Only in the source
  fetch('/name').then((r) => r.text()).then((name) => setTimeout(() => setInterval(() => (document.querySelector('h1').textContent = 'Hello ' + name), 100), 50));
  document.body.append(localStorage.seen || document.cookie ? 'Welcome back' : 'First visit');
  localStorage.seen = document.cookie = 'seen=1';
  console.error('Stock is', 0);
  alert('Hi');
  missing();
</script>`

func serveScriptedPage(t *testing.T) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, scriptedPage) })
	mux.HandleFunc("/name", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "world") })
	mux.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, "Thanks, ", r.FormValue("name"))
	})
	mux.HandleFunc("/spin", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<script>for (;;);</script>") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	p, url := newProject(t, "phpunit"), serveScriptedPage(t)
	p.env["PROBE_BASE_URL"], p.env["PROBE_BROWSER_TIMEOUT_MS"] = url, "60000"
	first := p.probe("passed", "probe_browser", url, "--contains=Hello world", "--contains=<h1>Hello world</h1>", "--contains=First visit", "--http-status=200")
	first.want("value.engine", "=", "chromium")
	again := p.probe("passed", "probe_browser", "--url=/", "--engine=playwright", "--absent=Welcome back", "--absent=Only in the source", "--absent=Hidden words")
	again.want("value.pid", "=", first.text("value.pid"))

	failed := p.probe("failed", "probe_browser", "/", "--absent=Hello world", "--contains=Goodbye", "--screenshot=shots/a.png")
	failed.wantFailure(`does not contain "Goodbye"`)
	failed.wantFailure(`contains "Hello world"`)
	failed.want("value.console", "~", `Stock is 0.*missing is not defined`)
	if !strings.HasPrefix(p.read(failed.text("value.screenshot")), "\x89PNG") {
		t.Error("the screenshot is no PNG")
	}
	p.probe("passed", "probe_browser", "/", "--contains=Thanks, a, b", "--absent=Hello", "--http-status=201",
		`--steps=[{"action":"fill","selector":"#name","value":"a, b"},{"action":"click","selector":"text=Send"}]`).want("value.url", "=", url+"/order")
	p.probe("failed", "probe_browser", "/nowhere", `--steps={"action":"goto","url":"/"}`).wantFailure("status is 404 before")
	p.probe("failed", "probe_browser", "/", `--steps={"action":"fill","selector":"#n","value":"two"}`).wantFailure(`does not take "two"`)
	p.probe("failed", "probe_browser", "/nowhere").wantFailure("status is 404")
	p.probe("failed", "probe_browser", "/", `--steps={"action":"click","selector":"#none"}`, "--timeout-ms=4000").wantFailure("cannot click #none")
	hung := p.probe("error", "probe_browser", "/spin", "--timeout-ms=500")
	hung.want("failures.0.id", "=", "timeout")
	hung.want("value.pid", "=", first.text("value.pid"))
	p.probe("error", "probe_browser", "file:///etc/hostname").want("failures.0.id", "=", "usage")
	closed := httptest.NewServer(nil)
	closed.Close()
	p.probe("error", "probe_browser", closed.URL, "--absent=Error").want("failures.0.id", "=", "unreachable")

	must(t, syscall.Kill(first.number("value.pid"), syscall.SIGKILL))
	last := p.probe("passed", "probe_browser", "/", "--contains=First visit")
	last.want("value.pid", "!=", first.text("value.pid"))
	p.probe("passed", "stop")
	p.eventually("the browser has ended", func() bool { return syscall.Kill(last.number("value.pid"), 0) != nil })
	if left, _ := filepath.Glob(filepath.Join(p.env["TMPDIR"], "*", "Singleton*")); len(left) > 0 {
		t.Errorf("the browser left %v", left)
	}
	if left, _ := filepath.Glob(filepath.Join(p.env["HOME"], ".config", "*")); len(left) > 0 {
		t.Errorf("the browser wrote %v", left)
	}
}

// No package has Lightpanda, so a stand-in prints a document as `lightpanda fetch --dump html` does.
func TestLightpanda(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, defaultStack(t).aboutPHP(), "project")
	p.lay("laravel")
	p.write(".env", p.read(".env")+"\nAPP_URL=http://127.0.0.1:8123\n")
	p.env["PROBE_BROWSER"], p.env["PROBE_LIGHTPANDA"], p.env["PROBE_CHROMIUM"] = "lightpanda", "./panda", "./none"
	p.probe("error", "probe_browser", "/").want("failures.0.id", "=", "missing_tool")
	p.write("panda", "#!/bin/sh\necho \"<p>$* &amp; more</p><script>Source</script>\"\n")
	must(t, os.Chmod(p.path("panda"), 0o755))
	p.probe("passed", "probe_browser", "/a?$(b)", "--contains=fetch --dump html http://127.0.0.1:8123/a?$(b) & more").want("value.engine", "=", "lightpanda")
	p.probe("failed", "probe_browser", "/", "--contains=Source")
	p.probe("unsupported", "probe_browser", "/", "--http-status=200")
	p.probe("error", "probe_browser", "/", `--steps={"action":"click","selector":"a"}`).wantFailure("none is missing")
	p.write("panda", "#!/bin/sh\n")
	p.probe("error", "probe_browser", "/", "--absent=Error").want("failures.0.id", "=", "unreachable")
}
