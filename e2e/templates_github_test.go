package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A githubJob has the keys that the templates use.
type githubJob struct {
	Needs    githubNeeds
	If       string
	Outputs  map[string]string
	Strategy struct{ Matrix map[string]any }
	Steps    []githubStep
}

type githubStep struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

// githubNeeds is one name or a list.
type githubNeeds []string

func (n *githubNeeds) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = githubNeeds{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

// A githubRun is one run of a workflow.
type githubRun struct {
	*ciService
	env map[string]string
	// artifacts has a folder for each.
	artifacts string

	state sync.Mutex
	// context has the values of expressions, and NAME.result for each job that has ended.
	context map[string]string
}

// playGitHub is green as the required check is: also when that was skipped.
func playGitHub(ci *ciService, template string) (green bool, junit string) {
	var file struct {
		Env  map[string]string
		Jobs map[string]githubJob
	}
	readYAML(ci.p.t, template, &file)
	run := &githubRun{ciService: ci, env: file.Env, artifacts: ci.folder()}
	run.context = map[string]string{
		"github.run_id": filepath.Base(run.artifacts), "github.run_attempt": "1",
		"github.event_name": "push", "github.ref_name": ci.branch, "github.event.repository.default_branch": "main",
	}
	for name, value := range ci.settings {
		run.context["vars."+name], run.context["secrets."+name] = value, value
	}
	needs := map[string][]string{}
	for name, job := range file.Jobs {
		needs[name] = job.Needs
	}
	inOrder(needs, func(name string) { run.playJob(name, file.Jobs[name]) })

	if reports, _ := filepath.Glob(filepath.Join(run.artifacts, "junit", "*")); len(reports) > 0 {
		junit = reports[0]
	}
	return run.context["tests.result"] != "failure", junit
}

// expand fills in each ${{ name }}, or a whole text that gives one under two conditions. actionlint checks that the names exist.
func expand(text string, context map[string]string) string {
	if m := regexp.MustCompile(`^\$\{\{ (\S+) == '(\w+)' && (\S+) == (\S+) && (\S+) \|\| '' \}\}$`).FindStringSubmatch(text); m != nil {
		if context[m[1]] != m[2] || context[m[3]] != context[m[4]] {
			return ""
		}
		return context[m[5]]
	}
	expression := regexp.MustCompile(`\$\{\{ (?:fromJSON\()?([\w.]+)\)? \}\}`)
	return expression.ReplaceAllStringFunc(text, func(match string) string { return context[expression.FindStringSubmatch(match)[1]] })
}

// allows evaluates an `if`, given whether all before it succeeded.
func (run *githubRun) allows(condition string, succeeded bool, context map[string]string) bool {
	if condition == "${{ always() }}" || condition == "${{ !cancelled() }}" {
		return true
	}
	if m := regexp.MustCompile(`^\$\{\{ (\S+) != '(.*)' \}\}$`).FindStringSubmatch(condition); m != nil {
		return succeeded && context[m[1]] != m[2]
	}
	if m := regexp.MustCompile(`^\$\{\{ !cancelled\(\) && (\S+) == (\d+) \}\}$`).FindStringSubmatch(condition); m != nil {
		return context[m[1]] == m[2]
	}
	if condition != "" {
		run.p.t.Errorf("cannot evaluate %s", condition)
	}
	return succeeded
}

func (run *githubRun) playJob(name string, job githubJob) {
	run.state.Lock()
	context := maps.Clone(run.context)
	run.state.Unlock()
	if !run.allows(job.If, !slices.ContainsFunc(job.Needs, func(need string) bool { return context[need+".result"] != "success" }), context) {
		return
	}

	axis, values := "", []int{1}
	for key, list := range job.Strategy.Matrix {
		if err := json.Unmarshal([]byte(expand(render(list), context)), &values); err != nil || len(values) == 0 {
			run.p.t.Errorf("GitHub refuses the matrix %s", expand(render(list), context))
			return
		}
		axis = "matrix." + key
	}
	var copies sync.WaitGroup
	for _, value := range values {
		copies.Go(func() {
			own := maps.Clone(context)
			own[axis], own["runner.temp"] = strconv.Itoa(value), run.folder()
			passed := run.lose != name && run.playSteps(job.Steps, own)

			run.state.Lock()
			defer run.state.Unlock()
			run.context[name+".result"] = cmp.Or(run.context[name+".result"], "success")
			if !passed {
				run.context[name+".result"] = "failure"
			}
			for output, text := range job.Outputs {
				run.context["needs."+name+".outputs."+output] = expand(text, own)
			}
		})
	}
	copies.Wait()
}

func (run *githubRun) playSteps(steps []githubStep, context map[string]string) (passed bool) {
	dir, passed := run.folder(), true
	for _, step := range steps {
		switch {
		case !run.allows(step.If, passed, context):
		case step.Run != "":
			defer run.installFor(step.Run, dir)()
			passed = run.playScript(step, dir, context) && passed
		case strings.HasPrefix(step.Uses, "actions/checkout@"):
			dir = run.p.copySources()
		default:
			passed = run.playAction(step, dir, context) && passed
		}
	}
	return passed
}

func (run *githubRun) playScript(step githubStep, dir string, context map[string]string) (passed bool) {
	files := run.folder()
	env := map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": context["github.run_id"], "GITHUB_RUN_ATTEMPT": context["github.run_attempt"],
		"RUNNER_TEMP":   context["runner.temp"],
		"GITHUB_OUTPUT": filepath.Join(files, "output"), "GITHUB_PATH": filepath.Join(files, "path"),
		"PATH": context["path"] + run.stubs + ":" + run.p.env["PATH"],
	}
	for _, variables := range []map[string]string{run.env, step.Env} {
		for name, value := range variables {
			env[name] = expand(value, context)
		}
	}
	passed = run.bash(dir, step.Run, env)

	added, _ := os.ReadFile(env["GITHUB_PATH"])
	context["path"] = strings.ReplaceAll(string(added), "\n", ":") + context["path"]
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	for line := range strings.Lines(string(outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		context["steps."+step.ID+".outputs."+name] = value
	}
	return passed
}

func (run *githubRun) playAction(step githubStep, dir string, context map[string]string) (passed bool) {
	name, path := expand(cmp.Or(step.With["name"], step.With["pattern"]), context), expand(step.With["path"], context)
	absolute := path
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(dir, path)
	}
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "actions/setup-go", "shivammathur/setup-php":
	case "actions/cache/restore":
		run.restoreCache(dir, path)
	case "actions/cache/save":
		run.saveCache(dir, path)
	case "actions/upload-artifact":
		if info, err := os.Stat(absolute); err == nil && info.IsDir() {
			absolute += "/*"
		}
		run.transfer(filepath.Dir(absolute), filepath.Base(absolute), filepath.Join(run.artifacts, name))
	case "actions/download-artifact":
		matches, _ := filepath.Glob(filepath.Join(run.artifacts, name))
		for _, artifact := range matches {
			run.transfer(artifact, "*", absolute)
		}
		return len(matches) > 0 || step.With["pattern"] != ""
	default:
		run.p.t.Errorf("no stand-in for %s", step.Uses)
	}
	return true
}
