package relay

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"probe/internal/base/environ"
	"probe/internal/project/place"
)

const (
	// errorCode is the exit code of a call that has no verdict.
	errorCode = 2
	// noCoordinator is the one result that probe gives by itself.
	noCoordinator = `{"status":"error","duration_ms":0,"failures":[{"id":"install","message":` +
		`"probe needs a probe-coord that can be run, beside it or on PATH. Install all three binaries in one folder."}]}` + "\n"
)

// Main answers a command line and returns the exit code, unless the process becomes probe-coord.
func Main(args []string) int {
	began := time.Now()
	request := Request{Args: args, Env: os.Environ()}
	// Without a current folder there is no project, and probe-coord says so.
	request.Cwd, _ = os.Getwd()
	request.Coordinator = findCoordinator(request.Env, request.Cwd)

	if socket := findSocket(request); socket != "" {
		if daemon, err := dial(socket); err == nil {
			switch end := daemon.relay(describeProcess(request)); {
			case end.answered:
				return end.code
			case end.loss != "":
				args = Loss{Cause: end.loss, Began: began}.before(args)
			}
		}
	}
	_ = syscall.Exec(request.Coordinator, append([]string{request.Coordinator}, args...), request.Env)
	_, _ = os.Stdout.WriteString(noCoordinator)
	return errorCode
}

// findCoordinator returns "" if there is no probe-coord.
func findCoordinator(env environ.Env, cwd string) string {
	const name = "probe-coord"
	if self, err := os.Executable(); err == nil {
		if beside := env.LookPath(filepath.Join(filepath.Dir(place.WithoutLinks(self)), name), cwd); beside != "" {
			return beside
		}
	}
	return env.LookPath(name, cwd)
}

// findSocket returns "" if there is none to try.
func findSocket(r Request) string {
	if r.Cwd == "" {
		return ""
	}
	root := place.FindRoot(projectFlag(r.Args), r.Cwd)
	if root == "" {
		return ""
	}
	project, err := place.At(root, r.Env)
	if err != nil {
		return ""
	}
	// Whoever owns the socket gets the caller's environment.
	info, err := os.Lstat(place.UserDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) || err == nil && !place.IsPrivate(info) {
		return ""
	}
	return project.Socket(r.Env)
}

// projectFlag guesses the value of --project. A wrong guess only costs time, since a daemon declines a call for another project.
func projectFlag(args []string) (dir string) {
	for i, arg := range args {
		switch value, joined := strings.CutPrefix(arg, "--project="); {
		case arg == "--":
			return dir
		case joined:
			dir = value
		case arg == "--project" && i+1 < len(args):
			dir = args[i+1]
		}
	}
	return dir
}

func describeProcess(r Request) Request {
	r.Umask, r.Limits = environ.Umask(), environ.TakeLimits()
	r.StdinIsTerminal, r.StdoutIsTerminal, r.Width = term.IsTerminal(syscall.Stdin), term.IsTerminal(syscall.Stdout), width()
	return r
}

// width is 0 if stdout is no terminal.
func width() int {
	columns, _, _ := term.GetSize(syscall.Stdout)
	return columns
}
