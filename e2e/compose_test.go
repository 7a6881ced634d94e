package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
	args := []string{"PATH=" + shared.bin + ":" + c.p.env["PATH"]}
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

func TestComposeCommands(t *testing.T) {
	t.Parallel()
	var file struct{ Services map[string]composeService }
	readYAML(t, "docker-compose.yml", &file)
	p := newMixedProject(t)
	delete(p.env, "PROBE_TOKEN")
	oracle, address := p.plain(), p.freeAddress()
	service := func(name string) container {
		s := file.Services[name]
		return container{p, s, strings.NewReplacer("0.0.0.0:4222", address, "coordinator:4222", address, s.Volumes[0].Target, p.root)}
	}
	coordinator, runner := service("coordinator"), service("runner")

	runners := []*call{runner.up(), runner.up()}
	if coordinator.healthy() || runner.healthy() {
		t.Fatalf("a service is healthy with no coordinator")
	}
	serve := coordinator.up()
	p.eventually("the coordinator is healthy", coordinator.healthy)
	p.eventually("a runner is healthy", runner.healthy)
	p.eventually("both runners have joined", func() bool {
		return coordinator.exec("probe-coord", "status").result("passed").number("value.runners.length") == 2
	})

	junit := p.scratch("probe.xml")
	coordinator.exec("probe-coord", "run_affected", "--junit="+junit).agrees(oracle, junit)
	coordinator.exec("probe-coord", "run_affected").result("failed").want("value.reused", "=", "7")
	if all := p.processesNamed("probe-runner"); len(all) != len(runners) {
		t.Errorf("the coordinator started runners of its own: %v", all)
	}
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
