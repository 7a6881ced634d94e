package environ

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limits are the resource limits that a process hands on to its children.
type Limits struct {
	// OpenFiles is the soft limit on open files, or 0 if it is not known. It stands apart because
	// editors and agents raise theirs, so it often differs between the callers of one daemon.
	OpenFiles int `json:"open_files,omitempty"`
	// Others identifies all the other limits.
	Others string `json:"others,omitempty"`
}

// ReadLimits returns this process's.
func ReadLimits(ctx context.Context) Limits {
	// Go raises its own soft limit as it starts, and puts the original back only for a child.
	said, _ := exec.CommandContext(ctx, "/bin/sh", "-c", "ulimit -Sn").Output()
	openFiles, _ := strconv.Atoi(strings.TrimSpace(string(said)))
	return Limits{OpenFiles: openFiles, Others: OtherLimits()}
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
