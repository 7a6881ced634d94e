package pipeline

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"probe/internal/suite"
	"probe/internal/tool"
	"probe/results"
)

func parse(t *testing.T, text string) ([]Pipeline, error) {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	unused := func(context.Context, *tool.Call, suite.Input) (results.Result, error) { return results.Result{}, nil }
	return declare(document.Content[0], tool.Registry{
		tool.Declare(tool.Tool{Name: "run_affected", Recorded: true}, nil, unused), tool.Declare(tool.Tool{Name: "stop"}, nil, unused),
		tool.Declare(tool.Tool{Name: "auto_probe", Recorded: true}, nil, unused),
	})
}

func TestBadDeclarationsAreRefusedWithTheirLine(t *testing.T) {
	for step, want := range map[string]string{
		"{phase: tests}":                                          "exactly one of",
		"{phase: tests, run: a, skill: /b}":                       "exactly one of",
		"{phase: tests, run: ''}":                                 "run is empty",
		"{phase: tests, run: a, tags: 'back, front'}":             "as a list",
		`{phase: tests, run: a, id: "a\nb"}`:                      "control character",
		"{phase: tests, tool: auto_probe}":                        "no tool that gives a verdict",
		"{run: a}":                                                "needs a phase",
		"{phase: tests, run: [a, b]}":                             "run must be text",
		"{phase: tests, run: a, tag: x}":                          "Did you mean tags",
		"{phase: tests, run: a, id: ok}":                          "two steps have the id ok",
		"{phase: tests, run: a, timeout: soon}":                   "timeout is",
		"{phase: tests, run: a, timeout: 0}":                      "timeout is",
		"{phase: tests, run: a, mutating: maybe}":                 "true or false",
		"{phase: tests, run: a, proof: b}":                        "no skill",
		"{phase: tests, run: a, env: {A B: c}}":                   "name of a variable",
		"{phase: tests, tool: stop}":                              "no tool that gives a verdict",
		"{phase: tests, tool: run_affected, with: {al: true}}":    `unknown field "al"`,
		"{phase: tests, tool: run_affected, with: {dry-run: on}}": "dry_run",
		"{phase: agent, parallel: [{skill: /b}]}":                 "skill step b cannot",
		"{phase: tests, parallel: [{run: a, mutating: true}]}":    "mutating step a cannot",
		"{phase: tests, parallel: [{run: a, phase: agent}]}":      "another phase",
		"{phase: tests, parallel: []}":                            "needs steps",
		"vendor/bin/pint":                                         "must be a map",
	} {
		_, err := parse(t, "pr:\n  steps:\n    - {id: ok, phase: tests, run: a}\n    - "+step)
		if err == nil || !strings.Contains(err.Error(), "line 4: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want line 4 and %q", step, err, want)
		}
	}
}

func TestBadPipelinesAreRefusedWithTheirLine(t *testing.T) {
	for pipeline, want := range map[string]string{
		"{steps: []}":              "from 1 to 500 steps",
		"{step: []}":               "Did you mean steps",
		"{phases: []}":             "phases is empty",
		"{phases: [tests, Tests]}": "Tests twice",
	} {
		_, err := parse(t, "\npr: "+pipeline)
		if err == nil || !strings.Contains(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want line 2 and %q", pipeline, err, want)
		}
	}
}

func TestAStepsTimeoutBeatsItsPipelines(t *testing.T) {
	pipelines, err := parse(t, "{a: {steps: [&x {phase: tests, run: x}]}, b: {timeout: 30m, steps: [*x, {phase: tests, run: y, timeout: 5}]}}")
	if err != nil {
		t.Fatal(err)
	}
	got := []time.Duration{pipelines[0].Steps[0].Timeout, pipelines[1].Steps[0].Timeout, pipelines[1].Steps[1].Timeout}
	if want := []time.Duration{540 * time.Second, 30 * time.Minute, 5 * time.Second}; !slices.Equal(got, want) {
		t.Errorf("the limits are %v, want %v", got, want)
	}
}

func TestTheDigestCoversWhatARunWouldDo(t *testing.T) {
	const base = "{pr: {purpose: Why, timeout: 60, steps: [{id: a, phase: tests, run: x, tags: [t], env: {A: '1'}, inspecting: y, mutating: false}]}}"
	digest := func(old, with string) string {
		pipelines, err := parse(t, strings.Replace(base, old, with, 1))
		if err != nil {
			t.Fatal(err)
		}
		return string(pipelines[0].digest())
	}
	for old, with := range map[string]string{"60": "61", "id: a": "id: b", "tests": "agent", "run: x": "run: z", "[t]": "[u]", "'1'": "'2'", "g: y": "g: z", "false": "true"} {
		if digest(old, with) == digest("", "") {
			t.Errorf("%s in place of %s keeps the digest", with, old)
		}
	}
	for old, with := range map[string]string{"Why": "Because", "60": "1m", "tests": "Tests", "steps:": "\n\nsteps:"} {
		if digest(old, with) != digest("", "") {
			t.Errorf("%q in place of %s moves the digest", with, old)
		}
	}
}

func TestOneOfSeveralPipelinesIsNeverGuessed(t *testing.T) {
	if _, err := choose([]Pipeline{{Name: "default"}, {Name: "pr"}}, ""); err == nil {
		t.Error("one was chosen")
	}
}
