package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"probe/internal/testkit/stacks"
)

// buildLimit is the hangLimit of the commands that make an image.
const buildLimit = 20 * time.Minute

// A dockerClient runs commands in the repository's root. They have the user's own environment, which names the engine.
type dockerClient struct {
	t   *testing.T
	env []string
}

// command does not end with the test's context, since the clean-up has commands too.
func (d *dockerClient) command(limit time.Duration, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	d.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "..", slices.Concat(os.Environ(), d.env), 10*time.Second
	return cmd
}

// try returns a command's stdout, or an error that has all its output.
func (d *dockerClient) try(limit time.Duration, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := d.command(limit, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(args, " "), err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}

func (d *dockerClient) run(limit time.Duration, args ...string) string {
	d.t.Helper()
	out, err := d.try(limit, args...)
	must(d.t, err)
	return out
}

// newDockerClient skips the test where no engine answers.
func newDockerClient(t *testing.T) *dockerClient {
	t.Helper()
	d := &dockerClient{t: t}
	for _, check := range [][]string{{"docker", "compose", "version"}, {"docker", "version"}} {
		if _, err := d.try(hangLimit/3, check...); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			skipLoudly(t, "no image was built and no container started, which needs a Docker engine and Compose: %s", reason)
		}
	}

	// A rootless engine's root is this user.
	uid, gid := os.Getuid(), os.Getgid()
	if strings.Contains(d.run(hangLimit, "docker", "info", "--format", "{{.SecurityOptions}}"), "name=rootless") {
		uid, gid = 0, 0
	}
	// The builder that is named after the context is the engine's own. Another would not see an imported image.
	builder := d.run(hangLimit, "docker", "context", "show")
	d.env = []string{"HOST_UID=" + strconv.Itoa(uid), "HOST_GID=" + strconv.Itoa(gid), "BUILDX_BUILDER=" + builder}
	return d
}

// importBase makes an image of Debian's packages the base of every stage. No registry can have its name.
func (d *dockerClient) importBase(name string) {
	d.t.Helper()
	image := "probe.invalid/" + name
	d.run(buildLimit, "scripts/setup/docker-base")
	d.run(buildLimit, "docker", "import",
		"--change", "ENV PATH=/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "--change", "ENV GOPROXY=off",
		filepath.Join(stacks.Cache(d.t), "docker-base", "root.tar"), image)
	d.t.Cleanup(func() { d.run(hangLimit, "docker", "image", "rm", image) })
	d.env = append(d.env, "GO_IMAGE="+image, "PHP_IMAGE="+image, "COMPOSER_IMAGE="+image)
}

// TestComposeContainers types the manual's commands. The engine must be on this machine, since it mounts the project.
func TestComposeContainers(t *testing.T) {
	t.Parallel()
	d := newDockerClient(t)
	name := "probe-test-" + strings.ToLower(rand.Text())
	d.importBase(name)
	p, oracle := newShopToDeploy(t, "/app")
	d.env = append(d.env, "COMPOSE_FILE=docker-compose.yml", "COMPOSE_PROJECT_NAME="+name, "PROJECT_DIR="+p.root,
		"PROBE_TOKEN="+rand.Text(), "RUNNER_SLOTS=1")

	t.Cleanup(func() {
		if t.Failed() {
			t.Log(d.try(hangLimit, "docker", "compose", "logs", "--no-color"))
		}
		d.run(hangLimit, "docker", "compose", "down", "--volumes", "--rmi", "local")
	})
	d.run(buildLimit, "docker", "compose", "up", "--build", "--wait", "--scale", "runner="+strconv.Itoa(composeRunners))

	inService := func(service, command []string) *call {
		return p.launch(d.command(hangLimit, slices.Concat([]string{"docker", "compose", "exec", "-T"}, service, command)...))
	}
	deployment{
		exec: func(command ...string) *call { return inService([]string{"coordinator"}, command) },
		execInRunner: func(index int, command ...string) *call {
			return inService([]string{"--index", strconv.Itoa(index), "runner"}, command)
		},
		// A container's host name is the start of its id.
		stopRunner: func(test arrival) int {
			d.run(hangLimit, "docker", "stop", test.Note)
			code, err := strconv.Atoi(d.run(hangLimit, "docker", "inspect", "--format", "{{.State.ExitCode}}", test.Note))
			must(t, err)
			return code
		},
	}.playShop(p, oracle)
}
