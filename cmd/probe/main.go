// Command probe takes the arguments of probe-coord and gives its answers, and starts much sooner.
package main

import (
	"os"

	"probe/internal/app/relay"
)

func main() { os.Exit(relay.Main(os.Args[1:])) }
