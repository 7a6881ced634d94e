// Command probe-runner runs a coordinator's jobs on a warm PHP worker.
package main

import (
	"os"

	"probe/internal/desk"
	"probe/internal/runner"
)

func main() { os.Exit(runner.Main(os.Args[1:], new(desk.Desk))) }
