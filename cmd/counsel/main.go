// Command counsel is an escalation router for coding agents.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/counsel/counsel/cmd/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		postponeFirstCollection()
	}
	os.Exit(cli.Main(cli.Process{Args: os.Args[1:], Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}

// postponeFirstCollection lets the heap reach 16 MB, not 4, before the garbage
// collector first runs. Most commands end before that; one that goes on gets the
// usual pace from then on.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
