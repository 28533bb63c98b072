package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/counsel/counsel/engine/gate"
	"github.com/counsel/counsel/engine/project"
)

// A caller that keeps a project open, and checks often, must not pile anything up.
func TestCheckWithoutLogLeavesNothingBehind(t *testing.T) {
	dir, home, temp := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	git := exec.CommandContext(t.Context(), "git", "init", "-q", dir)
	git.Env = env
	if err := git.Run(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte("FROM scratch\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(t.Context(), project.Options{Dir: dir, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()

	report, err := gate.New(p).Check(t.Context(), gate.Options{NoLog: true})
	if err != nil {
		t.Fatal(err)
	}
	if shut := report.Shut(); report.Passed || len(shut) != 1 || shut[0].Name != "ops" {
		t.Errorf("got %+v, want ops shut", report)
	}
	for _, folder := range []string{temp, p.StateDir()} {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%s holds %v", folder, left)
		}
	}
}
