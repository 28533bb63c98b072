// Command counsel is an escalation router for coding agents.
package main

import (
	"os"

	"github.com/counsel/counsel/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Process{Args: os.Args[1:], Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
