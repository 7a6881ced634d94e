// Command probe-runner runs a coordinator's jobs on a warm PHP worker.
package main

import (
	"os"

	"probe/internal/app/runnercli"
	"probe/internal/runner/gojobs"
)

func main() { os.Exit(runnercli.Main(os.Args[1:], new(gojobs.Executor))) }
