package mockmodel

import (
	"net"
	"os"
	"testing"
)

// AgentEnv returns a new home directory, and an environment in which claude,
// codex and gemini are the copies that testdata/scripts/agents.sh installed. It
// holds no key. It fails the test outside that script's network namespace, where
// a program could reach a real account.
func AgentEnv(t testing.TB) (home string, env []string) {
	t.Helper()
	bin := os.Getenv("COUNSEL_AGENTS_BIN")
	if bin == "" {
		t.Fatal("this test drives real agent programs; run it with `make test-agents`")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("network interface %s is up; run this test with `make test-agents`", i.Name)
		}
	}
	home = t.TempDir()
	return home, []string{
		"HOME=" + home,
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + t.TempDir(),
		"LANG=C.UTF-8",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
}
