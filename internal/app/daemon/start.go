package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"probe/internal/base/buildinfo"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/lockfile"
	"probe/internal/base/logging"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/tool"
)

// Command is the hidden command with which a client starts a daemon. It must call Detached.
const Command = "detached-daemon"

const (
	startWait = 30 * time.Second
	// outcomeFD is where a new daemon writes null once it takes calls, or why it cannot.
	outcomeFD = 3
)

// Detached is the life of a daemon that a client has started.
func Detached(ctx context.Context, p project.Project, env environ.Env, commandLine CommandLine) error {
	syscall.CloseOnExec(outcomeFD)
	pipe := os.NewFile(outcomeFD, "outcome")
	tell := func(failure *fault.Error) {
		// After the first call the pipe is closed.
		_ = json.NewEncoder(pipe).Encode(failure)
		_ = pipe.Close()
	}
	settings, err := config.Load(p.Root, env)
	if err == nil {
		s := &server{project: p, env: env, commandLine: commandLine, idle: settings.Idle, since: time.Now()}
		err = serve(ctx, s, coord.Options{Wait: settings.FleetWait}, func() { tell(nil) })
	}
	if err != nil {
		tell(fault.From(err))
	}
	return err
}

// awaitTurn takes the lock under which a daemon is started.
func awaitTurn(runtimeDir string) (*lockfile.Lock, error) {
	return lockfile.Wait(filepath.Join(runtimeDir, "start.lock"))
}

// startAndDial starts the daemon, unless another client has done so while this one waited for its turn.
func startAndDial(call *tool.Call, install buildinfo.Install, socket string) (*net.UnixConn, error) {
	dir, err := call.Project.EnsureRuntimeDir()
	if err != nil {
		return nil, err
	}
	lock, err := awaitTurn(dir)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if conn, err := dial(socket); err == nil {
		return conn, nil
	}
	if err := spawn(call, install, dir); err != nil {
		return nil, err
	}
	return dial(socket)
}

func spawn(call *tool.Call, install buildinfo.Install, dir string) error {
	log, err := logging.Open(dir)
	if err != nil {
		return fmt.Errorf("open the log: %w", err)
	}
	defer func() { _ = log.Close() }()
	outcome, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = outcome.Close() }()

	keepInheritedFiles()
	cmd := exec.Command(install.Coordinator, Command, "--project="+call.Project.Root)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.ExtraFiles = "/", call.Env, log, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		return fmt.Errorf("start the daemon: %w", err)
	}
	// The daemon is meant to outlive this process. If it does not, it must not linger as a zombie.
	go func() { _ = cmd.Wait() }()

	var failure *fault.Error
	_ = outcome.SetReadDeadline(time.Now().Add(startWait))
	if err := json.NewDecoder(outcome).Decode(&failure); err != nil {
		_ = cmd.Process.Kill()
		return fault.New(fault.Daemon, "The daemon did not start. See %s, or pass --no-daemon.", log.Name())
	}
	if failure != nil {
		return failure
	}
	return nil
}

// keepInheritedFiles stops the daemon from inheriting what the shell left open. A pipe that it
// held would keep the caller's pipeline waiting until it idled out.
func keepInheritedFiles() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}
