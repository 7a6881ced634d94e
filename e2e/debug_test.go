package e2e

import (
	"bufio"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func (s *script) reproduce(ts *testscript.TestScript, args []string) {
	s.last = s.p.probe("failed", "get_failures", "--id="+args[0])
	report := s.p.scratch("reproduced.xml")
	// PHPUnit takes options after the paths too.
	shell := s.p.launch(s.p.command("sh", "-c", s.last.text("failures.0.command")+" --log-junit "+report))
	if shell.exitCode() == 0 {
		ts.Fatalf("the command passed:\n%s", shell)
	}
	want := map[string]int{}
	for _, count := range args[1:] {
		outcome, number, _ := strings.Cut(count, "=")
		want[outcome], _ = strconv.Atoi(number)
	}
	if got := tally(s.p.readJUnit(report)); !maps.Equal(got, want) {
		ts.Fatalf("the command gave %v, want %v:\n%s", got, want, shell)
	}
	setStdout(ts, shell.stdout.String())
}

func TestDebugHasStdinAndRunsOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart", "prompt")
	p.env["PROBE_SELECTIVE_TIMEOUT"] = "1ms"
	debug := func(input, status string, args ...string) (*call, *result) {
		cmd := p.command(p.coord, args...)
		cmd.Stdin = strings.NewReader(input)
		c := p.launch(cmd)
		return c, c.result(status)
	}

	c, answer := debug("no\nyes\n", "failed", "run_affected", "--debug")
	answer.want("value.ran", "=", "4")
	answer.want("value.mode", "=", "process")
	if said := c.stderr.String(); strings.Count(said, "Go on?") != 1 || !strings.Contains(said, "You said no") {
		t.Errorf("want one prompt and the echo on stderr:\n%s", c)
	}
	_, answer = debug("yes\n", "passed", "rerun_failed", "--debug")
	answer.want("value.ran", "=", "1")
	p.probe("passed", "status").want("value.running", "=", "false")
}

func TestDebugOnATerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "prompt")
	for _, turn := range []struct {
		typed, shown string
		code         int
	}{{"no\n", `(?s)You said no.*Reproduce: vendor/bin/phpunit .*1 failed`, 1}, {"\x03", `(?i)cancel`, 2}} {
		term := p.startOnTerminal("run_affected", "--debug")
		term.await(`Go on\?`)
		_, err := term.master.WriteString(turn.typed)
		must(t, err)
		term.finish(turn.code)
		term.await(turn.shown)
	}
}

func TestDebugCallsXdebugsClientOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(p.stack.php), "../root/usr/lib/php/*/xdebug.so"))
	if len(found) == 0 {
		skipLoudly(t, "the stack has no Xdebug")
	}
	ide := listenAsIDE(t)
	p.write(p.scratch("php"), fmt.Sprintf("#!/bin/sh\nexec %s -d zend_extension=%s \"$@\"\n", p.stack.php, found[0]))
	p.tool("chmod", "+x", p.scratch("php"))
	p.env["PROBE_PHP"], p.env["XDEBUG_MODE"], p.env["XDEBUG_SESSION"] = p.scratch("php"), "debug", "1"
	p.env["XDEBUG_CONFIG"] = fmt.Sprintf("client_host=127.0.0.1 client_port=%d", ide.port)

	run := p.start("run_affected", "--debug")
	ide.stopAt(p.path("app/Cart.php"), 7)
	run.result("passed").want("value.ran", "=", "3")
	ide.wantNoOtherSession()
}

func TestSocketTakesArgumentsAndRefusesDebug(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	p.probe("passed", "run_affected", "--dry-run")
	socket := p.probe("passed", "status").text("value.socket")
	for request, want := range map[string]string{
		`{"tool":"run_affected","args":["--filter","test_total"]}`: `"ran":1,`,
		`{"tool":"run_affected","args":["--list-tests"]}`:          "--dry-run",
		`{"tool":"run_affected","debug":true}`:                     "in a shell",
		`{"tool":"rerun_failed","debug":true}`:                     "in a shell",
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "unix", socket)
		must(t, err)
		_, err = fmt.Fprintln(conn, request)
		must(t, err)
		answer, err := bufio.NewReader(conn).ReadString('\n')
		_ = conn.Close()
		if !strings.Contains(answer, want) {
			t.Errorf("%s gave %s (%v), want %s", request, answer, err, want)
		}
	}
}

func TestTerminalShowsOutputAndCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "prompt")
	term := p.startOnTerminal("run_affected", "--all", "--", "--order-by=random", "--random-order-seed=7")
	term.finish(1)
	term.await(`(?s)test_asks.*Output:.*You said.*Go on\?.*Random seed: 7.*Reproduce: vendor/bin/phpunit .*tests/PromptTest.php.*1 failed`)
}
