package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

type composeService struct {
	Command     []string
	Environment map[string]string
	Volumes     []struct{ Target string }
	Healthcheck struct{ Test []string }
}

// readYAML reads a file of this repository.
func readYAML(t testing.TB, name string, into any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", name))
	must(t, err)
	must(t, yaml.Unmarshal(text, into))
}

// A container is a service's process, with addresses and paths moved to where the test has them.
type container struct {
	p       *project
	service composeService
	move    *strings.Replacer
}

// expand fills in Compose's variables as for a user who has set only the token.
func (c container) expand(text string) string {
	text = regexp.MustCompile(`\$\{PROBE_TOKEN:\?[^}]*\}`).ReplaceAllString(text, fleetToken)
	return c.move.Replace(regexp.MustCompile(`\$\{\w+:-([^}]*)\}`).ReplaceAllString(text, "$1"))
}

// args is a command line that runs in the container's environment.
func (c container) args(command ...string) []string {
	args := []string{"PATH=" + filepath.Dir(c.p.coord) + ":" + c.p.env["PATH"]}
	for name, value := range c.service.Environment {
		args = append(args, name+"="+c.expand(value))
	}
	for _, arg := range command {
		args = append(args, c.expand(arg))
	}
	return args
}

func (c container) up() *call {
	return c.p.launchService(c.p.command("env", c.args(c.service.Command...)...))
}

func (c container) exec(command ...string) *call {
	return c.p.launch(c.p.command("env", c.args(command...)...))
}

func (c container) healthy() bool {
	test := c.service.Healthcheck.Test
	if test[0] == "CMD-SHELL" {
		return c.exec("sh", "-c", test[1]).exitCode() == 0
	}
	return c.exec(test[1:]...).exitCode() == 0
}

// composeRunners is the scale of the runner service.
const composeRunners = 3

// A deployment is the services of docker-compose.yml, up and healthy on one project.
type deployment struct {
	// exec runs a command where the coordinator is, and execInRunner where a runner is. Runners count from 1.
	exec         func(command ...string) *call
	execInRunner func(index int, command ...string) *call
	// stopRunner stops the runner of a test with SIGTERM, and returns its exit code. The test's note is its host's name.
	stopRunner func(test arrival) int
}

// newShopToDeploy has one failing test, and one that can be held. It comes with its plain run.
// mount is where the services find it, or empty for its own folder.
func newShopToDeploy(t *testing.T, mount string) (*project, *plainRun) {
	t.Helper()
	p := newShop(t)
	p.unpack("held")
	p.write("tests/Unit/HeldTest.php", strings.Replace(p.read("tests/Unit/HeldTest.php"), "MOUNT", cmp.Or(mount, p.root), 1))
	p.write("app/Rules/Sku.php", strings.Replace(p.read("app/Rules/Sku.php"), "{4}", "{4,}", 1))
	oracle := p.plain()
	if oracle.status != "failed" {
		t.Fatalf("the shop's broken rule fails no test\n%s", oracle)
	}
	return p, oracle
}

func (d deployment) runners() int {
	return d.exec("probe-coord", "status").result("passed").number("value.runners.length")
}

// playShop runs the shop, stops a runner in the middle of a test, and holds the verdicts to the plain run's.
func (d deployment) playShop(p *project, oracle *plainRun) {
	p.t.Helper()
	p.eventually("every runner has joined, and the coordinator has none of its own", func() bool { return d.runners() == composeRunners })

	const junit, hold = ".probe/junit.xml", "storage/logs/hold.log"
	p.write(hold, "")
	run := d.exec("probe-coord", "run_affected", "--junit="+junit)
	if code := d.stopRunner(d.awaitHeldTest(p, run)); code != 0 {
		p.t.Errorf("the stopped runner's exit code is %d", code)
	}
	must(p.t, os.Remove(p.path(hold)))
	first := run.agrees(oracle, p.path(junit))
	p.eventually("only the stopped runner has left", func() bool { return d.runners() == composeRunners-1 })

	second := d.exec("probe-coord", "run_affected").result("failed")
	second.want("value.failed", "=", first.text("value.failed"))
	second.want("value.reused", ">", strconv.Itoa(first.number("value.files")-5))
}

// awaitHeldTest returns once a runner is in the test of the layer "held". That may come late, so only the run's own limit ends the wait.
func (d deployment) awaitHeldTest(p *project, run *call) (test arrival) {
	p.t.Helper()
	for ; ; time.Sleep(250 * time.Millisecond) {
		run.wantRunning()
		for index := 1; index <= composeRunners; index++ {
			note := d.execInRunner(index, "sh", "-c", `cat "$HOME/held.json"`)
			if note.exitCode() == 0 && json.Unmarshal(note.stdout.Bytes(), &test) == nil {
				return test
			}
		}
	}
}

// TestComposeCommands needs no Docker. TestComposeContainers plays the same in containers.
func TestComposeCommands(t *testing.T) {
	t.Parallel()
	var file struct{ Services map[string]composeService }
	readYAML(t, "docker-compose.yml", &file)
	p, oracle := newShopToDeploy(t, "")
	address := p.freeAddress()
	service := func(name string) container {
		s := file.Services[name]
		return container{p, s, strings.NewReplacer("0.0.0.0:4222", address, "coordinator:4222", address, s.Volumes[0].Target, p.root)}
	}
	coordinator, runner := service("coordinator"), service("runner")

	var runners []*call
	for range composeRunners {
		runners = append(runners, runner.up())
	}
	if coordinator.healthy() || runner.healthy() {
		t.Fatalf("a service is healthy with no coordinator")
	}
	serve := coordinator.up()
	p.eventually("the coordinator is healthy", coordinator.healthy)
	p.eventually("a runner is healthy", runner.healthy)

	deployment{
		exec:         coordinator.exec,
		execInRunner: func(_ int, command ...string) *call { return runner.exec(command...) },
		stopRunner: func(test arrival) int {
			holder, _ := p.lineage(test)
			stopped := runners[slices.IndexFunc(runners, func(c *call) bool { return c.cmd.Process.Pid == holder.pid })]
			stopped.terminate()
			return stopped.exitCode()
		},
	}.playShop(p, oracle)

	for _, proc := range p.processes() {
		if strings.Contains(proc.args, fleetToken) {
			t.Errorf("the token is in the arguments of %s", proc)
		}
	}

	serve.terminate()
	p.eventually("the runners are unhealthy", func() bool { return !runner.healthy() })
	for _, c := range append(runners, serve) {
		c.terminate()
		if c.exitCode() != 0 {
			t.Errorf("want a clean stop on SIGTERM\n%s", c)
		}
	}
	p.wantNoProcesses()
}
