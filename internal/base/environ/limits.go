package environ

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Limits are the resource limits that a process hands on to its children.
type Limits struct {
	// OpenFiles is the soft limit on open files, or 0 if it is not known. It stands apart because
	// editors and agents raise theirs, so it often differs between the callers of one daemon.
	OpenFiles int `json:"open_files,omitempty"`
	// Others has all the other limits, as soft/hard in hexadecimal. The worker's Environment.php knows their order.
	Others string `json:"others,omitempty"`
}

// ReadLimits returns this process's. It starts a shell, so a process that stays should ask once.
func ReadLimits() Limits {
	// Go raises its own soft limit as it starts, and puts the original back only for another program.
	said, _ := exec.Command("/bin/sh", "-c", "ulimit -Sn").Output()
	openFiles, _ := strconv.Atoi(strings.TrimSpace(string(said)))
	return Limits{OpenFiles: openFiles, Others: OtherLimits()}
}

// TakeLimits is ReadLimits for a process that will open few files. It costs next to nothing, but leaves
// the process with the soft limit that it was started with.
func TakeLimits() Limits {
	// Go puts the original back before it tries to become another program, and this try must fail.
	_ = syscall.Exec("", nil, nil)
	limits := Limits{Others: OtherLimits()}
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil && files.Cur != unix.RLIM_INFINITY {
		limits.OpenFiles = int(files.Cur)
	}
	return limits
}

// OtherLimits is Limits.Others for this process.
func OtherLimits() string {
	var text strings.Builder
	for _, resource := range []int{
		unix.RLIMIT_AS, unix.RLIMIT_CORE, unix.RLIMIT_CPU, unix.RLIMIT_DATA, unix.RLIMIT_FSIZE,
		unix.RLIMIT_MEMLOCK, unix.RLIMIT_NOFILE, unix.RLIMIT_NPROC, unix.RLIMIT_STACK,
	} {
		var limit unix.Rlimit
		// Every system that Probe runs on has these.
		_ = unix.Getrlimit(resource, &limit)
		if resource == unix.RLIMIT_NOFILE {
			limit.Cur = 0
		}
		fmt.Fprintf(&text, "%x/%x ", limit.Cur, limit.Max)
	}
	return text.String()
}
