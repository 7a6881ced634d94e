package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

// A gitlabJob has the keywords that the templates use.
type gitlabJob struct {
	Extends      string
	Needs        []string
	Variables    map[string]string
	Parallel     int
	AllowFailure bool     `yaml:"allow_failure"`
	BeforeScript []string `yaml:"before_script"`
	Script       []string
	Cache        []struct {
		Paths             []string
		Key, Policy, When string
		Unprotect         bool
		Fallbacks         []string `yaml:"fallback_keys"`
	}
	Artifacts struct {
		Paths   []string
		When    string
		Reports struct{ JUnit string }
	}
}

// A gitlabRun is one pipeline.
type gitlabRun struct {
	*ciService
	variables map[string]string
	// artifacts has a folder for each job.
	artifacts string

	state sync.Mutex
	red   []string
	junit string
}

func playGitLab(ci *ciService, template string) (green bool, junit string) {
	var file map[string]yaml.Node
	readYAML(ci.p.t, template, &file)
	decode := func(name string, into any) {
		node := file[name]
		must(ci.p.t, node.Decode(into))
	}
	run := &gitlabRun{ciService: ci, variables: maps.Clone(ci.settings), artifacts: ci.folder()}
	decode("variables", &run.variables)
	jobs, needs := map[string]gitlabJob{}, map[string][]string{}
	for name := range file {
		if name == "variables" || strings.HasPrefix(name, ".") {
			continue
		}
		var job gitlabJob
		decode(name, &job)
		if job.Extends != "" {
			decode(job.Extends, &job)
			decode(name, &job)
		}
		jobs[name], needs[name] = job, job.Needs
	}

	inOrder(needs, func(name string) {
		run.state.Lock()
		skipped := slices.ContainsFunc(needs[name], func(need string) bool { return slices.Contains(run.red, need) })
		run.state.Unlock()
		var copies sync.WaitGroup
		for index := range max(jobs[name].Parallel, 1) {
			copies.Go(func() {
				if skipped || (!run.play(name, jobs[name], index+1) && !jobs[name].AllowFailure) {
					run.state.Lock()
					defer run.state.Unlock()
					run.red = append(run.red, name)
				}
			})
		}
		copies.Wait()
	})
	return len(run.red) == 0, run.junit
}

func (run *gitlabRun) play(name string, job gitlabJob, index int) (passed bool) {
	if run.lose == name {
		return false
	}
	dir, script := run.p.copySources(), strings.Join(slices.Concat(job.BeforeScript, job.Script), "\n")
	defer run.installFor(script, dir)()
	for _, cache := range job.Cache {
		for _, path := range cache.Paths {
			if cache.Policy != "push" {
				run.restoreCache(dir, path)
			}
		}
	}
	for _, need := range job.Needs {
		run.transfer(filepath.Join(run.artifacts, need), "*", dir)
	}
	env := map[string]string{"GITLAB_CI": "true", "CI_PROJECT_DIR": dir, "CI_NODE_INDEX": strconv.Itoa(index), "CI_PIPELINE_ID": filepath.Base(run.artifacts)}
	env["CI_JOB_NAME"], env["CI_COMMIT_BRANCH"], env["CI_DEFAULT_BRANCH"] = name, run.branch, "main"
	maps.Copy(env, run.variables)
	maps.Copy(env, job.Variables)

	passed = run.bash(dir, script, env)

	run.state.Lock()
	defer run.state.Unlock()
	for _, cache := range job.Cache {
		for _, path := range cache.Paths {
			if cache.Policy != "pull" && (passed || cache.When == "always") {
				run.saveCache(dir, path)
			}
		}
	}
	if passed || job.Artifacts.When == "always" {
		for _, path := range job.Artifacts.Paths {
			run.transfer(dir, path, filepath.Join(run.artifacts, name))
		}
	}
	if info, err := os.Stat(filepath.Join(dir, job.Artifacts.Reports.JUnit)); err == nil && !info.IsDir() {
		run.junit = filepath.Join(dir, job.Artifacts.Reports.JUnit)
	}
	return passed
}

// GitLab adds -protected to a protected branch's keys, fallbacks included, unless the cache says unprotect.
func TestGitLabBranchesFindTheDefaultBranchsRecords(t *testing.T) {
	t.Parallel()
	for _, template := range []string{"deploy/gitlab/matrix.yml", "deploy/gitlab/queue.yml"} {
		var file map[string]gitlabJob
		readYAML(t, template, &file)
		fallback, isShared := file["tests"].Cache[0].Fallbacks[0], false
		for name, job := range file {
			for _, cache := range job.Cache {
				isShared = isShared || (cache.Unprotect && cache.Key == fallback)
				if cache.Unprotect && cache.Policy != "push" {
					t.Errorf("%s: %s restores what any branch can write", template, name)
				}
			}
		}
		if !isShared {
			t.Errorf("%s saves %s only for protected branches", template, fallback)
		}
	}
}
