//go:build unix

package child

import (
	"io"
	"os/exec"
	"syscall"
)

// group is a process group led by a watchdog: a shell that waits on a pipe which
// only this process holds, and kills the group when the pipe closes. That works
// even after kill -9, and reaches grandchildren, which Linux's parent-death
// signal does not.
type group struct {
	watchdog *exec.Cmd // nil on a system without a shell
	lifeline io.Closer
}

func newGroup() (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0")
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if started := watchdog.Start() == nil; !started {
		return &group{}, nil // deadlines still hold; the program leads its own group
	}
	return &group{watchdog: watchdog, lifeline: lifeline}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.watchdog != nil {
		cmd.SysProcAttr.Pgid = g.watchdog.Process.Pid
	}
	return cmd.Start()
}

func (g *group) kill(cmd *exec.Cmd) error {
	if g.watchdog != nil {
		_ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL)
	}
	// Some programs, such as timeout(1), move to a group of their own.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	return cmd.Process.Kill()
}

func (g *group) close() {
	if g.watchdog != nil {
		_ = g.lifeline.Close()
		_ = g.watchdog.Wait() // it always dies of a signal
	}
}
