package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A ciService stands in for what lies around a CI template's commands: checkouts, artifacts, caches and settings.
type ciService struct {
	p *project
	// settings are the variables and secrets that a template asks its user for.
	settings map[string]string
	// stubs holds the programs that would reach a package registry.
	stubs string
	// branch is the one that was pushed. The default branch is main.
	branch string
	// lose names a job whose machines die before their first step.
	lose string
	// edits are pairs of a text in the scripts and what to run in its place.
	edits []string

	mu sync.Mutex
	// log is what the current pipeline's commands printed.
	log strings.Builder
	// caches has the folder of the newest cache that was saved for each path.
	caches map[string]string
}

// A pipeline plays a template once. It returns whether that was green, and the JUnit report that it published, if any.
type pipeline func(ci *ciService, template string) (green bool, junit string)

func newCIService(p *project) *ciService {
	ci := &ciService{p: p, branch: "main", stubs: p.scratch("stubs"), caches: map[string]string{}}
	for _, name := range []string{"apt-get", "composer"} {
		p.write(filepath.Join(ci.stubs, name), "#!/bin/sh\n")
		must(p.t, os.Chmod(filepath.Join(ci.stubs, name), 0o755))
	}
	// nproc obeys this. A slot for each CPU in each of four jobs would only crowd one machine.
	p.env["OMP_NUM_THREADS"] = "1"

	// Probe's source is a repository whose build gives the binaries under test.
	source := p.scratch("source")
	p.write(filepath.Join(source, "Makefile"), fmt.Sprintf("build:\n\tmkdir bin && ln -s %s/* bin/\n", shared.bin))
	p.tool("sh", "-c", `cd "$0" && git init -q && git add . && git commit -qm Build && git tag v1`, source)
	ci.settings = map[string]string{"PROBE_SOURCE": "file://" + source, "PROBE_REF": "v1"}
	return ci
}

func (ci *ciService) folder() string {
	dir, err := os.MkdirTemp(ci.p.sandbox, "ci")
	must(ci.p.t, err)
	return dir
}

// installFor stands in for Composer, if a job's script calls it.
func (ci *ciService) installFor(script, dir string) (uninstall func()) {
	if !strings.Contains(script, "composer install") {
		return func() {}
	}
	return ci.p.lendVendor(dir)
}

// bash runs a script as both services do, and reports whether it succeeded.
func (ci *ciService) bash(dir, script string, env map[string]string) bool {
	script = strings.NewReplacer(ci.edits...).Replace(script)
	cmd := ci.p.command("/bin/bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "CI=true", "PATH="+ci.stubs+":"+ci.p.env["PATH"])
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	ci.mu.Lock()
	defer ci.mu.Unlock()
	fmt.Fprintf(&ci.log, "$ %s\n%s(%v)\n", script, out, err)
	return err == nil
}

// transfer copies what matches a pattern under one folder to the same place under another.
func (ci *ciService) transfer(from, pattern, to string) (found bool) {
	matches, err := filepath.Glob(filepath.Join(from, pattern))
	must(ci.p.t, err)
	for _, match := range matches {
		parent := filepath.Dir(filepath.Join(to, strings.TrimPrefix(match, from)))
		must(ci.p.t, os.MkdirAll(parent, 0o755))
		must(ci.p.t, ci.p.command("cp", "-a", match, parent).Run())
	}
	return len(matches) > 0
}

func (ci *ciService) restoreCache(dir, path string) {
	ci.mu.Lock()
	cache := ci.caches[path]
	ci.mu.Unlock()
	if cache != "" {
		ci.transfer(cache, path, dir)
	}
}

func (ci *ciService) saveCache(dir, path string) {
	if cache := ci.folder(); ci.transfer(dir, path, cache) {
		ci.mu.Lock()
		defer ci.mu.Unlock()
		ci.caches[path] = cache
	}
}

// want plays a template, and returns its report.
func (ci *ciService) want(green bool, play pipeline, template string) string {
	ci.p.t.Helper()
	ci.log.Reset()
	got, junit := play(ci, template)
	if got != green {
		ci.p.t.Fatalf("the pipeline is green: %t, want %t\n%s", got, green, ci.log.String())
	}
	return junit
}

func (ci *ciService) wantVerdicts(junit string, want []junitCase) {
	p := ci.p
	p.t.Helper()
	if junit == "" {
		p.t.Fatalf("the pipeline published no report\n%s", ci.log.String())
	}
	if diff := difference(p.verdicts(want), p.verdicts(p.readProbeJUnit(junit))); diff != "" {
		p.t.Fatalf("the report is not the wanted one:\n%s\n%s", diff, ci.log.String())
	}
}

// inOrder calls play for each job, at once for those whose needs have ended.
func inOrder(needs map[string][]string, play func(job string)) {
	ended := map[string]chan struct{}{}
	for job := range needs {
		ended[job] = make(chan struct{})
	}
	var jobs sync.WaitGroup
	for job := range needs {
		jobs.Go(func() {
			defer close(ended[job])
			for _, need := range needs[job] {
				<-ended[need]
			}
			play(job)
		})
	}
	jobs.Wait()
}

func pipelines() map[string]pipeline {
	return map[string]pipeline{"github": playGitHub, "gitlab": playGitLab}
}

func TestMatrixTemplates(t *testing.T) {
	t.Parallel()
	for name, play := range pipelines() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "github" {
				leaveOutIfShort(t)
			}
			p, template := newMixedProject(t), "deploy/"+name+"/matrix.yml"
			ci := newCIService(p)
			ci.wantVerdicts(ci.want(false, play, template), p.readJUnit(p.plain().junit))

			if ci.caches[".probe/cache/warm"] == "" || ci.caches[".probe/cache/warm/catalog"] == "" {
				t.Errorf("the shards or the plan saved nothing for their next start: %v", ci.caches)
			}

			// The red run's cache serves the next, which has nothing left to run.
			must(t, os.Remove(p.path("tests/RedTest.php")))
			must(t, os.Remove(p.path("tests/DataSetTest.php")))
			ci.wantVerdicts(ci.want(true, play, template), nil)

			// One file makes one shard, without which there is no verdict.
			p.write("tests/Green1Test.php", p.read("tests/Green1Test.php")+"// edited\n")
			ci.lose = "shard"
			ci.want(false, play, template)
			ci.lose = ""
			ci.wantVerdicts(ci.want(true, play, template), p.readJUnit(p.plain("tests/Green1Test.php").junit))

			ci.settings["PROBE_REF"] = "no-such-tag"
			ci.want(false, play, template)
		})
	}
}

func TestQueueTemplates(t *testing.T) {
	leaveOutIfShort(t)
	t.Parallel()
	for name, play := range pipelines() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, template := newMixedProject(t), "deploy/"+name+"/queue.yml"
			delete(p.env, "PROBE_TOKEN")
			ci := newCIService(p)
			ci.settings["PROBE_NATS"], ci.settings["PROBE_TOKEN"] = "nats://"+p.startBroker().address, fleetToken
			// The runners' jobs must do the work, and one that misses the run must not wait for minutes.
			ci.edits = []string{"run_affected", "run_affected --runners=0", "--wait=2m", "--wait=30s"}
			ci.wantVerdicts(ci.want(false, play, template), p.readJUnit(p.plain().junit))
			ci.edits = nil

			must(t, os.Remove(p.path("tests/RedTest.php")))
			must(t, os.Remove(p.path("tests/DataSetTest.php")))
			p.write("tests/Green1Test.php", p.read("tests/Green1Test.php")+"// edited\n")
			ci.lose = "runner"
			ci.wantVerdicts(ci.want(true, play, template), p.readJUnit(p.plain("tests/Green1Test.php").junit))

			ci.settings["PROBE_REF"] = "no-such-tag"
			ci.want(false, play, template)
		})
	}
}

// Every job is offered the writer's key here, so only the template keeps it from another branch.
func TestTemplatesWriteToTheStoreFromTheDefaultBranch(t *testing.T) {
	leaveOutIfShort(t)
	t.Parallel()
	for name, play := range pipelines() {
		for _, kind := range []string{"matrix", "queue"} {
			t.Run(name+"-"+kind, func(t *testing.T) {
				t.Parallel()
				p, store, template := newProject(t, "phpunit", "cart"), newTeamStore(t), "deploy/"+name+"/"+kind+".yml"
				p.write("probe.yaml", fmt.Sprintf("store: {url: %q, writers: [%q], timeout_ms: 60000, trust_runners: true}\n",
					store.env["PROBE_STORE"], store.env["PROBE_STORE_WRITERS"]))
				ci := newCIService(p)
				ci.settings["PROBE_STORE_PASSWORD"], ci.settings["PROBE_STORE_KEY"] = store.env["PROBE_STORE_PASSWORD"], store.secret
				if kind == "queue" {
					ci.settings["PROBE_NATS"], ci.settings["PROBE_TOKEN"] = "nats://"+p.startBroker().address, fleetToken
					ci.lose = "runner"
				}
				all := p.readJUnit(p.plain().junit)
				for _, push := range []struct {
					branch string
					runs   []junitCase
				}{{"feature", all}, {"main", all}, {"feature", nil}} {
					clear(ci.caches)
					ci.branch = push.branch
					ci.wantVerdicts(ci.want(true, play, template), push.runs)
				}
			})
		}
	}
}
