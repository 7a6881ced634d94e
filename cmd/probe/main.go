// Command probe takes the arguments of probe-coord and gives its answers, and starts much sooner.
//
// It needs no CPUs of its own, so Go need not read the container's limits for it.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"probe/internal/app/relay"
)

func main() { os.Exit(relay.Main(os.Args[1:])) }
