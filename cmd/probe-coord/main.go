// Command probe-coord plans a PHP project's tests, gives them to runners and reports the verdict.
package main

import (
	"os"

	"probe/internal/app/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
