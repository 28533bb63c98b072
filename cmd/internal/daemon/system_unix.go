//go:build unix

package daemon

import (
	"io/fs"
	"os"
	"syscall"
)

// detached gives the daemon a session of its own, out of reach of the terminal's signals and of a host that ends a hook's group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func restrict(socket string) error { return os.Chmod(socket, 0o600) }

// isOwnSocket keeps a request from going to another user, who could take the name of a temporary folder once it has gone.
func isOwnSocket(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode()&fs.ModeSocket != 0
}
