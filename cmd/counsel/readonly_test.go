//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/counsel/counsel/engine"
)

func TestReadOnlyStore(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	// Outside git, because git distrusts a repository that another user owns.
	if err := os.RemoveAll(filepath.Join(s.dir, ".git")); err != nil {
		t.Fatal(err)
	}
	id := unmarshal[engine.Result](t, s.run("counsel", tradeoffArgs("first")...).stdout).ID
	state := filepath.Join(s.dir, ".counsel", "state")
	if info, err := os.Stat(filepath.Join(state, "store.db")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the store is not private: %v, %v", info, err)
	}

	program, err := exec.LookPath("counsel")
	if err != nil {
		t.Fatal(err)
	}
	top := filepath.Dir(s.dir)
	s.must("cp", program, top)
	chmodAll := func(mode fs.FileMode) {
		err := filepath.WalkDir(filepath.Dir(top), func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) })
		if err != nil {
			t.Fatal(err)
		}
	}
	chmodAll(0o555)
	defer chmodAll(0o700)
	run := func(args ...string) (int, string) {
		cmd := s.command(filepath.Join(top, "counsel"), args...)
		if os.Getuid() == 0 { // Nothing is read-only for root.
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			t.Skipf("cannot run as another user: %v", err)
		}
		return cmd.ProcessState.ExitCode(), string(out)
	}

	if status, out := run(tradeoffArgs("second")...); status != 75 || !strings.Contains(out, "store_read_only") {
		t.Errorf("consult: exit status %d: %s", status, out)
	}
	for _, args := range [][]string{{"show", id}, {"verify"}} {
		if status, out := run(args...); status != 0 {
			t.Errorf("%s: exit status %d: %s", args[0], status, out)
		}
	}
}
