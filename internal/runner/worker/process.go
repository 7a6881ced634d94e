package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/runner/worker/filecache"
)

const (
	// minPHP is a PHP_VERSION_ID.
	minPHP    = 80200
	startWait = 30 * time.Second
	// maxEvent bounds one line. A plan has about 300 bytes for each test.
	maxEvent = 256 * bounded.MiB
)

// Runtime describes a PHP.
type Runtime struct {
	Version         string   `json:"version"`
	VersionID       int      `json:"version_id"`
	Extensions      []string `json:"extensions"`
	CanFork         bool     `json:"can_fork"`
	Opcache         bool     `json:"opcache"`
	OpcacheLoadable bool     `json:"opcache_loadable"`
	Drivers         Drivers  `json:"drivers"`
	// PlainJIT means that PHP's own settings turn opcache on for the command line, and set up its JIT.
	PlainJIT bool `json:"plain_jit"`
	// Binary is the program itself, and Compiler a hash of what else may shape a compiled script. That is empty without a file cache.
	Binary   string `json:"binary"`
	Compiler string `json:"compiler"`
	// Files are the binary and its ini files and folders.
	Files []string `json:"files"`
}

// process is one PHP process that speaks the worker's protocol.
type process struct {
	key     tree.Hash
	forks   bool
	runtime Runtime
	// madeOf has the files whose change outdates the process.
	madeOf  map[string]tree.Signature
	scripts scripts
	// main is the script that it started with.
	main string

	// files is nil unless compiled scripts are carried between calls. They are those in the folder vendor.
	files  *filecache.Cache
	vendor string
	// mayHoldRewritten means that a library may have rewritten a script as it was compiled.
	mayHoldRewritten bool
	hasParked        bool

	cmd      *exec.Cmd
	requests *os.File
	// parkedRequests reaches the parked child, of which there is one at most.
	parkedRequests *os.File
	parked         *parked
	standby        *standby
	// events is closed when the process has ended and all that it sent has been delivered.
	events chan []byte
	// unread is why no more events came. It is set before events is closed.
	unread error
	exited chan struct{}
	output *output
}

func (w *Worker) launch(ctx context.Context, spec Spec) (*process, error) {
	main, err := unpack(w.dir)
	if err != nil {
		return nil, stateError(err)
	}
	out, err := openOutput(filepath.Join(w.dir, "output"))
	if err != nil {
		return nil, stateError(err)
	}
	if err := emptyDir(w.fileCacheDir()); err != nil {
		out.close()
		return nil, stateError(err)
	}
	mode := "once"
	if spec.Fork {
		mode = "fork"
	}
	cmd := exec.Command(spec.PHP, append(w.iniFlags(spec), main, mode)...)
	// Unloading extensions is most of the time that a child takes to exit.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.root, spec.Env.With("ZEND_DONT_UNLOAD_MODULES=1"), out.file, out.file
	cmd.SysProcAttr = ownGroup(!spec.Fork)
	spec.Console.attach(cmd)

	p := &process{forks: spec.Fork, cmd: cmd, output: out, scripts: scripts{}, main: main}
	if err := p.start(); err != nil {
		out.close()
		return nil, fault.New(fault.NoPHP, "%s cannot be started: %v. Name a working PHP in PROBE_PHP.", spec.PHP, err)
	}
	if err := p.awaitReady(ctx, spec); err != nil {
		p.stop()
		return nil, err
	}
	p.madeOf = map[string]tree.Signature{}
	for _, file := range append(p.runtime.Files, spec.PHP, main) {
		p.madeOf[file] = tree.Stat(file)
	}
	return p, nil
}

func (w *Worker) iniFlags(spec Spec) []string {
	settings := []string{"opcache.enable_cli=0"}
	if spec.Opcache {
		settings = []string{
			"opcache.enable=1", "opcache.enable_cli=1", "opcache.validate_timestamps=1", "opcache.revalidate_freq=0",
			"opcache.memory_consumption=384", "opcache.interned_strings_buffer=48", "opcache.max_accelerated_files=32000",
			// A warning or deprecation from compiling must reach every test that a plain run shows it to.
			"opcache.record_warnings=1", "opcache.save_comments=1", "opcache.enable_file_override=0",
			"opcache.preload=", "opcache.file_cache=", "opcache.file_cache_only=0", "opcache.restrict_api=",
		}
		if spec.Carry != (Carry{}) {
			settings = append(settings, filecache.Settings(w.fileCacheDir())...)
		}
		if !spec.jit {
			settings = append(settings, "opcache.jit=disable", "opcache.jit_buffer_size=0")
		}
		if w.loadOpcache[spec.PHP] {
			settings = append(settings, "zend_extension=opcache")
		}
	}
	var flags []string
	for _, setting := range append(settings, spec.settings...) {
		flags = append(flags, "-d", setting)
	}
	return flags
}

func (p *process) start() error {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirRequests.Close() }()
	theirParked, toParked, err := os.Pipe()
	defer func() { _ = theirParked.Close() }()
	if err != nil {
		_ = requests.Close()
		return err
	}
	events, theirEvents, err := newGatherer()
	if err != nil {
		_, _ = requests.Close(), toParked.Close()
		return err
	}
	p.cmd.ExtraFiles = []*os.File{theirRequests, theirEvents, theirParked}
	if err := p.cmd.Start(); err != nil {
		_, _, _, _ = requests.Close(), toParked.Close(), events.Close(), theirEvents.Close()
		return err
	}

	p.parkedRequests = toParked
	p.requests, p.events, p.exited = requests, make(chan []byte, 256), make(chan struct{})
	// A process that a test left behind may hold the pipe open, so the end is marked by a line.
	const end = "end"
	go func() {
		_ = p.cmd.Wait()
		killGroup(p.cmd.Process.Pid)
		close(p.exited)
		_, _ = theirEvents.WriteString("\n" + end + "\n")
		_ = theirEvents.Close()
	}()
	go func() {
		defer close(p.events)
		defer func() { _ = events.Close() }()
		lines := bufio.NewReaderSize(events, 64<<10)
		for {
			var line []byte
			line, p.unread = readLine(lines, maxEvent)
			if p.unread != nil || string(line) == end {
				return
			}
			if len(line) > 0 {
				p.events <- line
			}
		}
	}()
	return nil
}

func (p *process) awaitReady(ctx context.Context, spec Spec) error {
	php, late := spec.PHP, time.After(startWait)
	if spec.Console != nil {
		// A debugger may stop at the first line.
		late = nil
	}
	var ready readyEvent
	select {
	case line := <-p.events:
		if json.Unmarshal(line, &ready) != nil {
			said := cmp.Or(strings.TrimSpace(p.output.tail()), "it printed nothing")
			return fault.New(fault.NoPHP, "%s did not start Probe's worker: %s. Name a command-line PHP, 8.2 or later, in PROBE_PHP.", php, said)
		}
	case <-late:
		return fault.New(fault.NoPHP, "%s did not start within %s. Name a command-line PHP, 8.2 or later, in PROBE_PHP.", php, startWait)
	case <-ctx.Done():
		return ctx.Err()
	}
	p.runtime = ready.PHP
	if p.runtime.VersionID < minPHP {
		return fault.New(fault.Unsupported, "%s is PHP %s. Probe needs 8.2 or later; name one in PROBE_PHP.", php, p.runtime.Version)
	}
	return nil
}

func (p *process) healthy() bool {
	select {
	case <-p.exited:
		return false
	default:
	}
	for file, signature := range p.madeOf {
		if tree.Stat(file) != signature {
			return false
		}
	}
	return true
}

func (p *process) stop() {
	p.unpark()
	p.dropStandby()
	_, _ = p.requests.Close(), p.parkedRequests.Close()
	select {
	case <-p.exited:
	default:
		p.kill()
	}
	for range p.events {
	}
	<-p.exited
	p.output.close()
}

func killGroup(pid int) {
	if pid > 1 {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
}

// kill ends the process, and its group if it leads one.
func (p *process) kill() {
	killGroup(p.cmd.Process.Pid)
	_ = p.cmd.Process.Kill()
}
