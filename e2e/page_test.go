package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"probe/internal/runner/browser"
)

const hostileTest = `<?php class HostileTest extends PHPUnit\Framework\TestCase {
    static function names() { return ['<script>window.harmed = 1</script><img src=x onerror="window.harmed = 1">' => [1]]; }
    #[PHPUnit\Framework\Attributes\DataProvider('names')]
    function test_it($one) { echo '<b id="harm">'; $this->assertSame("one\n<i>two</i>", "one\n<u>two</u>"); }
    function test_long() { $this->assertStringContainsString('needle', str_repeat("hay\n", 900)); }
}`

const moodyTest = `<?php class MoodyTest extends PHPUnit\Framework\TestCase {
    function test_it() { $seen = file_exists($file = getenv('SCRATCH').'/seen'); touch($file); $this->assertTrue($seen); }
}`

// A viewer has the page open in Chromium.
type viewer struct {
	p   *project
	ctx context.Context
}

func (p *project) view(address string) viewer {
	p.t.Helper()
	binary, err := exec.LookPath("chromium")
	must(p.t, err)
	chromium, err := browser.Launch(p.t.Context(), binary, os.Environ())
	must(p.t, err)
	p.t.Cleanup(chromium.Close)
	must(p.t, chromedp.Do(chromium.Context, chromedp.Navigate(address)))
	return viewer{p, chromium.Context}
}

func (v viewer) holds(expression string) bool {
	v.p.t.Helper()
	holds, err := chromedp.Run(v.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
	must(v.p.t, err)
	return holds
}

func (v viewer) shows(selector string, texts ...string) {
	v.p.t.Helper()
	for _, text := range texts {
		v.p.eventually(selector+" shows "+text, func() bool {
			return v.holds(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
		})
	}
}

// press tabs to the first element that fits, and presses Enter.
func (v viewer) press(selector string) {
	v.p.t.Helper()
	for tabs := 0; !v.holds(fmt.Sprintf("document.activeElement.matches(%q)", selector)); tabs++ {
		must(v.p.t, chromedp.Do(v.ctx, chromedp.KeyEvent(kb.Tab)))
		if tabs > 100 {
			v.p.t.Fatalf("the keyboard does not reach %s", selector)
		}
	}
	must(v.p.t, chromedp.Do(v.ctx, chromedp.KeyEvent(kb.Enter)))
}

func TestPage(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate")
	p.write("tests/GateTest.php", gateTest)
	p.write("probe.yaml", `pipelines: {pr: {steps: [{id: <h1>, phase: tests, run: 'printf "\033[31m<script>window.harmed = 1</script>"'}]}}`)
	v := p.view(p.probe("passed", "ui").text("value.url"))
	v.shows("#tests", "No run yet")

	g := p.closeGate()
	run := p.start("run_affected")
	held := g.next(run)
	v.shows("#tests", "running", "0 of 1 test", "local", "It has no green record.")
	g.open()
	held.release()
	run.result("passed")
	v.shows("#tests", "passed", "GateTest::")

	p.write("app/Sum.php", `<?php namespace App; class Sum { static function of($a) { return $a + 0; } }`)
	p.write("tests/SumTest.php", `<?php class SumTest extends PHPUnit\Framework\TestCase { function test_it() { $this->assertSame(1, App\Sum::of(1)); } }`)
	p.probe("passed", "survey", "--paths=app")
	v.shows("#survivors", "app/Sum.php:1", "+ to -", "unjudged")

	p.write("tests/HostileTest.php", hostileTest)
	p.write("tests/MoodyTest.php", moodyTest)
	p.probe("failed", "run_affected", "--retries=1")
	v.shows("#tests", "<script>window.harmed = 1</script>", `<b id="harm">`, "2 failures, 1 flaky", `contains "needle"`, "The whole message")
	v.shows(".added", "<u>two</u>")
	v.shows(`[data-key="Flaky tests"]`, "MoodyTest::test_it")

	p.probe("passed", "pipeline", "run")
	v.shows("#pipelines", "<h1>", "1 of 1 verified")
	v.press("[data-log] > summary")
	v.shows("[data-log] pre", "<script>window.harmed = 1</script>")
	p.write("stray.txt", "")
	v.shows("#pipelines", "stale", "1 of 1 passed")
	if !v.holds(`document.activeElement.matches("[data-log][open] > summary")`) {
		t.Error("an update took the focus, or closed the log")
	}
	v.press("#history tr:last-child button")
	v.shows("#tests", "Follow the newest", "passed")

	if v.holds(`window.harmed || document.querySelector("main :is(script, img, u, h1, #harm)")`) {
		t.Error("a name or some output became markup")
	}
	_, err := chromedp.Call(v.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 340, Height: 700})
	must(t, err)
	if v.holds("document.documentElement.scrollWidth > 340") {
		t.Error("a narrow screen scrolls sideways")
	}
	p.probe("passed", "stop")
	v.shows("#offline:not([hidden])", "The daemon has stopped")
}

func TestPageShowsSkipsAndEarlyErrors(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("tests/SkipTest.php", `<?php class SkipTest extends PHPUnit\Framework\TestCase { function test_it() { $this->markTestSkipped(); } }`)
	v := p.view(p.probe("passed", "ui").text("value.url"))
	p.probe("passed", "run_affected")
	v.shows("#tests .headline", "1 test, 1 skipped")
	v.shows("#tests .badge", "skipped")

	p.probe("error", "run_affected", "--filter=nothing")
	v.shows("#tests", "error", "No test matches")
	p.write("phpunit.xml", "<phpunit")
	p.probe("error", "run_affected")
	v.shows("#tests", "error", "No test ran", "phpunit.xml")
	p.write("probe.yaml", "unheard_of: 1")
	p.probe("error", "run_affected")
	v.shows("#tests", "unheard_of")
}

func TestPageIsGuarded(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.env["CI"] = "true"
	p.write("probe.yaml", "pipelines: {pr: {steps: [{phase: tests, run: echo}]}}")
	log := p.probe("passed", "pipeline", "run").text("value.results.0.log")
	must(t, os.Symlink(p.path("composer.json"), p.path(".probe/pipelines/logs/link.log")))
	address, err := url.Parse(p.probe("passed", "ui").text("value.url"))
	must(t, err)
	token := "?token=" + address.Query().Get("token")
	for _, c := range []struct {
		method, host, path string
		want               int
	}{
		{"GET", "127.0.0.1", "/" + token, 200},
		{"GET", "localhost", "/log" + token + "&path=" + log, 200},
		{"GET", "127.0.0.1", "/", 403},
		{"GET", "127.0.0.1", "/runs?token=guess", 403},
		{"GET", "rebound.example", "/runs" + token, 403},
		{"POST", "127.0.0.1", "/runs" + token, 405},
		{"GET", "127.0.0.1", "/log" + token + "&path=composer.json", 404},
		{"GET", "127.0.0.1", "/log" + token + "&path=.probe/pipelines/logs/../../.gitignore", 404},
		{"GET", "127.0.0.1", "/log" + token + "&path=.probe/pipelines/logs/link.log", 404},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, "http://"+address.Host+c.path, nil)
		must(t, err)
		request.Host = c.host + ":" + address.Port()
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		response.Body.Close()
		if response.StatusCode != c.want || address.Hostname() != "127.0.0.1" {
			t.Errorf("%v at %s gave %d", c, address.Host, response.StatusCode)
		}
	}
}
