package e2e

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The step notes its child's pid, and waits for as long as the file "hold" is there.
const heldPipeline = `pipelines:
  default:
    purpose: Is it ready?
    steps:
      - id: held
        phase: tests
        run: sh -c 'echo $$ >> $SCRATCH/began; while test -f $SCRATCH/hold; do sleep 0.05; done'
      - {id: after, phase: tests, run: exit $(cat $SCRATCH/code)}
`

func (p *project) awaitStep(times int) (pid int) {
	p.t.Helper()
	p.eventually("the step has begun", func() bool {
		text, _ := os.ReadFile(p.scratch("began"))
		pids := strings.Fields(string(text))
		if len(pids) == times {
			pid, _ = strconv.Atoi(pids[times-1])
		}
		return pid != 0
	})
	return pid
}

func hasEnded(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func TestKilledStepReadsAsInterrupted(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("probe.yaml", heldPipeline)
	p.write(p.scratch("code"), "0")
	p.probe("passed", "pipeline", "run")
	p.probe("passed", "verify")

	p.write(p.scratch("hold"), "")
	walk := p.start("pipeline", "run")
	child := p.awaitStep(2)
	p.probe("passed", "pipeline_status").want("value.state", "=", "running")
	must(t, syscall.Kill(p.probe("passed", "status").number("value.pid"), syscall.SIGKILL))
	walk.result("error")
	p.eventually("the step has ended with the daemon", func() bool { return hasEnded(child) })
	p.probe("failed", "verify").want("failures.0.id", "=", "interrupted")
	p.probe("failed", "verify", "--server-verified")
	p.probe("passed", "history").want("value.runs.0.state", "=", "interrupted")

	must(t, os.Remove(p.scratch("hold")))
	p.probe("passed", "next_step").want("value.result.id", "=", "held")
	p.probe("passed", "stop")
	p.probe("passed", "next_step").want("value.all_verified", "=", "true")
}

func TestAStepOutlivesItsCallerAndRunsOnceForTwo(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("probe.yaml", heldPipeline)
	p.write(p.scratch("hold"), "")
	first := p.connectAgent()
	prompt, err := first.session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "run_pipeline"})
	must(t, err)
	if text := prompt.Messages[0].Content.(*mcp.TextContent).Text; !strings.Contains(text, "open_run") || !strings.Contains(text, "Is it ready?") {
		t.Errorf("the prompt is %s", text)
	}
	run := first.call("passed", "open_run", `{}`).text("value.run")
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	go func() {
		defer close(left)
		_, _ = first.session.CallTool(ctx, &mcp.CallToolParams{Name: "next_step"})
	}()
	p.awaitStep(1)
	cancel()
	<-left
	must(t, first.session.Close())

	second := p.connectAgent()
	reopened := second.call("passed", "open_run", `{}`)
	reopened.want("value.run", "=", run)
	reopened.want("value.state", "=", "running")
	second.call("error", "open_run", `{"only":"other"}`).want("failures.0.id", "=", "busy")
	released := make(chan struct{})
	go func() {
		defer close(released)
		p.eventually("the second caller waits", func() bool {
			second.mu.Lock()
			defer second.mu.Unlock()
			return len(second.progress) > 0
		})
		_ = os.Remove(p.scratch("hold"))
	}()
	second.call("passed", "next_step", `{}`).want("value.result.id", "=", "held")
	<-released
	p.awaitStep(1)

	p.write(p.scratch("code"), "127")
	second.call("error", "next_step", `{}`).want("value.state", "=", "halted")
	p.write(p.scratch("code"), "1")
	second.call("failed", "next_step", `{}`).want("value.state", "=", "blocked")
	second.call("failed", "pipeline_status", `{}`).want("value.verified", "=", "1")
	second.call("error", "next_step", `{"run":"r-other"}`)
}

func TestAPipelineOnATerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate")
	p.write("tests/GateTest.php", gateTest)
	p.write("probe.yaml", "pipelines: {pr: {steps: [{id: suite, phase: tests, tool: run_affected}, {phase: agent, skill: /review}]}}")
	g := p.closeGate()
	term := p.startOnTerminal("pipeline", "run")
	held := g.next(term.call)
	term.await(`1/2 suite: 0 of 1`)
	g.open()
	held.release()
	term.finish(0)
	term.await(`(?s)passed +suite .*1 run, 0 reused.*skipped +review.*complete: 1 of 2 verified`)
}

func TestOldRunsGoWithTheirLogs(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, defaultStack(t).aboutPHP(), "project")
	p.write("composer.json", "{}")
	p.write("probe.yaml", "pipelines: {default: {steps: [{phase: tests, run: echo}]}}")
	oldest := p.probe("passed", "pipeline", "run").text("value.results.0.log")
	kept := p.probe("passed", "pipeline", "run").text("value.results.0.log")
	for range 19 {
		p.probe("passed", "pipeline", "run")
	}
	p.probe("passed", "history", "--limit=50").want("value.runs.length", "=", "20")
	if _, err := os.Stat(p.path(oldest)); err == nil || p.read(kept) != "\n" {
		t.Errorf("%s is still there, or %s is not", oldest, kept)
	}
}
