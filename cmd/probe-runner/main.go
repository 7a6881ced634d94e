// Command probe-runner runs a coordinator's jobs on a warm PHP worker.
package main

import (
	"os"

	"probe/internal/runner"
	"probe/internal/runner/gojobs"
)

func main() { os.Exit(runner.Main(os.Args[1:], new(gojobs.Desk))) }
