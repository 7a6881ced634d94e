package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A sailView is a container that sees the project on a bind mount, with a hostname, a PHP and a folder for sockets and locks of its own.
type sailView struct {
	p         *project
	root, php string
}

func (c sailView) start(args ...string) *call {
	const script = `mount --bind "$1" "$2" && mount -t tmpfs -o mode=700 own "$3" && echo container >/proc/sys/kernel/hostname && cd "$2/tests" && shift 3 && exec "$@"`
	private := fmt.Sprintf("/tmp/probe-%d", os.Getuid())
	must(c.p.t, os.MkdirAll(private, 0o700))
	cmd := c.p.command("sh", append([]string{"-c", script, "sh", c.p.root, c.root, private}, args...)...)
	cmd.Env = append(cmd.Env, "LARAVEL_SAIL=1", "PROBE_PHP="+c.php)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS}
	return c.p.launch(cmd)
}

func (c sailView) startProbe(args ...string) *call {
	return c.start(append([]string{c.p.coord, "--no-daemon"}, args...)...)
}

func TestContainerBesideItsHost(t *testing.T) {
	t.Parallel()
	p := newProject(t, "laravel", "development-database", "cart")
	sail := sailView{p, p.scratch("html"), debianStack(t, "trixie").php}
	must(t, os.Mkdir(sail.root, 0o700))
	if out, err := func() ([]byte, error) {
		cmd := p.command("mount", "--bind", p.root, sail.root)
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS}
		return cmd.CombinedOutput()
	}(); err != nil {
		skipLoudly(t, "a container needs the right to mount: %v %s", err, out)
	}

	// Laravel writes its manifests in the first boot, which would unsettle the other side's records.
	p.tool(p.stack.php, "vendor/bin/phpunit", "tests/NotesTest.php")
	// Both start cold at once, and then neither outdates what the other has learned.
	host, guest := p.start("run_affected", "--no-daemon"), sail.startProbe("run_affected")
	host.result("passed")
	guest.result("passed")
	catalogs, _ := filepath.Glob(p.path(".probe/roots/*/catalog.json"))
	if len(catalogs) != 2 {
		t.Errorf("want a catalog for each, got %v", catalogs)
	}
	p.probe("passed", "run_affected", "--no-daemon").want("value.ran", "=", "0")
	sail.startProbe("run_affected").result("passed").want("value.ran", "=", "0")
	for _, run := range []*call{
		p.start("run_affected", "--no-daemon", "--tests=tests/NotesTest.php", "--profile"), sail.startProbe("run_affected", "--tests=NotesTest.php", "--profile"),
	} {
		run.result("passed").want("value.profile.prepared.database.used", "=", "1")
	}

	// A green under one PHP says nothing of the other, and each can go on from the other's failure.
	cart := p.read("app/Cart.php")
	p.write("app/Cart.php", strings.Replace(cart, "3 + 1", "2 + 2", 1))
	p.probe("passed", "run_affected", "--no-daemon").want("value.files", "=", "1")
	sail.startProbe("run_affected").result("passed").want("value.files", "=", "1")
	p.write("app/Cart.php", "<?php\n")
	sail.startProbe("run_affected", "--tests=Unit", "--configuration="+sail.root+"/phpunit.xml").result("failed")
	p.probe("failed", "get_failures").want("failures.0.file", "=", "tests/Unit/CartTest.php")
	p.write("app/Cart.php", cart)
	p.probe("passed", "rerun_failed", "--no-daemon").want("value.ran", "=", "2")
}
