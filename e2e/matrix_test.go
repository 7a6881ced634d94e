package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// startShard runs probe-runner in the background.
func (p *project) startShard(args ...string) *call {
	p.t.Helper()
	return p.launch(p.command(filepath.Join(shared.bin, "probe-runner"), args...))
}

// ciJob is another checkout of the same files, in another folder and with the same variables. It has no vendor/ unless installed.
func (p *project) ciJob(dir string, installed bool) *project {
	p.t.Helper()
	job := emptyProject(p.t, p.stack, dir)
	job.tool("git", "clone", "file://"+p.root, ".")
	if installed {
		job.borrowVendor(p.borrowed)
	} else {
		job.env["PATH"] = "/nowhere"
	}
	job.env["CI"], job.env["SCRATCH"], job.env["GORACE"] = "true", p.env["SCRATCH"], p.env["GORACE"]
	return job
}

func (p *project) commitAll() {
	p.t.Helper()
	p.tool("git", "init")
	p.tool("git", "add", "--force", ".", ":!vendor", ":!.probe", ":!bootstrap/cache/*.php")
	p.tool("git", "commit", "-m", "work")
}

func (p *project) restoreCache(from *project) {
	p.t.Helper()
	must(p.t, os.RemoveAll(p.path(".probe")))
	must(p.t, os.CopyFS(p.path(".probe/cache"), os.DirFS(from.path(".probe/cache"))))
}

func TestMatrixAcrossCheckouts(t *testing.T) {
	t.Parallel()
	origin := newProject(t, "laravel", "pages", "cart")
	origin.write("app/Cart.php", strings.Replace(origin.read("app/Cart.php"), "3 +", "2 +", 1))
	origin.env["API_SECRET"] = "hunter2"
	origin.commitAll()
	planner, worker, merger := origin.ciJob("plan", true), origin.ciJob("builds/7/shop", true), origin.ciJob("merge", false)

	planner.probe("passed", "plan", "--shards=3", "--out=plan.json").want("value.matrix", "=", "[1,2,3]")
	plan := planner.read("plan.json")
	origin.probe("passed", "plan", "--shards=3", "--out="+origin.scratch("other.json"))
	if plan != origin.read(origin.scratch("other.json")) || strings.Contains(plan, shared.root) {
		t.Fatalf("the plan depends on its folder or its environment:\n%s\n%s", plan, origin.read(origin.scratch("other.json")))
	}

	worker.write("artifacts/plan.json", plan)
	merger.write("plan.json", plan)
	exits := 0
	for number := 1; number <= 3; number++ {
		name := "shard-" + strconv.Itoa(number) + ".json"
		exits += worker.startShard("--plan=artifacts/plan.json", "--shard="+strconv.Itoa(number), "--out="+name).exitCode()
		merger.write("downloads/"+name, worker.read(name))
	}
	if _, err := os.Stat(worker.path(".probe/cache/records.json")); exits != 1 || err == nil {
		t.Fatalf("want one red shard and no store; the exit codes add up to %d, and the records give %v", exits, err)
	}
	worker.wantNoProcesses()

	merged := merger.probe("failed", "merge", "--plan=plan.json", "--junit=all.xml", "downloads/*.json")
	merged.want("value.selection", "=", "all")
	merged.wantFailure("test_total", "tests/Unit/CartTest.php:11")
	if diff := difference(origin.verdicts(origin.readJUnit(origin.plain().junit)), merger.verdicts(merger.readProbeJUnit("all.xml"))); diff != "" {
		t.Fatalf("verdicts differ from the plain run's:\n%s", diff)
	}
	merger.probe("failed", "get_failures").want("failures.0.line", "=", "11")
	merger.wantNoProcesses()

	// The next pipeline plans only the red file, and the one after its fix plans nothing.
	for _, job := range []*project{planner, worker, merger} {
		job.write("app/Cart.php", strings.Replace(job.read("app/Cart.php"), "2 +", "3 +", 1))
	}
	planner.restoreCache(merger)
	planner.probe("passed", "plan", "--shards=3", "--out=plan.json").wantList("value.selected", "tests/Unit/CartTest.php")
	worker.startShard("--plan="+planner.path("plan.json"), "--shard=1", "--out=shard-1.json").result("passed")
	merger.probe("passed", "merge", "--plan="+planner.path("plan.json"), worker.path("shard-1.json")).want("value.reused", "=", "3")

	planner.restoreCache(merger)
	planner.probe("passed", "plan", "--shards=3", "--out=plan.json").want("value.matrix", "=", "[]")
	empty := merger.probe("passed", "merge", "--plan="+planner.path("plan.json"), "shard-*.json")
	empty.want("value.ran", "=", "0")
	empty.want("value.reused", "=", "4")

	planner.write("resources/views/page.blade.php", "other")
	planner.probe("passed", "plan", "--shards=3", "--out=plan.json").wantList("value.selected", "tests/PageTest.php")
}

func TestCancelledShardIsUnfinished(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "gate", "waiter")
	p.probe("passed", "plan", "--shards=1", "--out=plan.json", "--no-daemon")
	g := p.closeGate()
	run := p.startShard("--plan=plan.json", "--shard=1", "--out=shard-1.json")
	g.next(run)
	must(t, run.cmd.Process.Signal(syscall.SIGTERM))
	run.wantCancelled()
	p.wantNoProcesses()

	merged := p.probe("error", "merge", "--plan=plan.json", "shard-1.json")
	merged.want("failures.0.id", "=", "shard_unfinished")
	merged.wantList("value.not_run", "tests/WaiterTest.php")

	g.open()
	p.startShard("--plan=plan.json", "--shard=1", "--out=shard-1.json").result("passed")
	p.probe("passed", "merge", "--plan=plan.json", "shard-1.json").wantAbsent("value.flaky")
}

func TestFailuresAreAnnotatedUnderGitHubActions(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	p.write("app/Cart.php", strings.Replace(p.read("app/Cart.php"), "3 +", "2 +", 1))
	p.probe("passed", "plan", "--shards=1", "--out=plan.json")
	p.startShard("--plan=plan.json", "--shard=1", "--out=shard-1.json").result("failed")

	const annotation = "::error file=project/tests/Unit/CartTest.php,line=11,title=CartTest%3A%3Atest_total::" +
		"CartTest::test_total: Failed asserting that 3 is identical to 4. at tests/Unit/CartTest.php:11\n"
	p.env["GITHUB_WORKSPACE"] = p.sandbox
	for actions, want := range map[string]string{"true": annotation, "": ""} {
		p.env["GITHUB_ACTIONS"] = actions
		for _, args := range [][]string{{"run_affected"}, {"merge", "--plan=plan.json", "shard-1.json"}} {
			run := p.start(args...)
			run.result("failed")
			if run.stderr.String() != want {
				t.Errorf("want %q on stderr\n%s", want, run)
			}
		}
	}
}

func TestTerminalShowsPlanAndMerge(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	term := p.startOnTerminal("plan", "--shards=1", "--out=plan.json")
	term.finish(0)
	term.await(`(?s)shard 1 +about.*PLANNED +2 test files in 1 shard`)

	p.startShard("--plan=plan.json", "--shard=1", "--out=shard-1.json").result("passed")
	term = p.startOnTerminal("merge", "--plan=plan.json", "shard-1.json")
	term.finish(0)
	term.await(`PASSED +3 passed in 2 files`)
}
