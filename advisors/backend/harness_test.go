package backend_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/policies"
)

const (
	keyName = "TEST_CREDENTIAL"
	testKey = "dummy-for-tests"
	answer  = "VERDICT: BLOCK\n- [HIGH] \"é\" is lost\nNEXT: keep it"
)

var question = backend.Request{System: "You are the test's advisor.", Prompt: "Is this safe?", Cap: 800}

func ask(t *testing.T, cfg policies.Backend, env []string, req backend.Request) (backend.Response, error) {
	t.Helper()
	b, err := backend.New(cfg, append(env, keyName+"="+testKey))
	if err != nil {
		t.Fatal(err)
	}
	return b.Ask(t.Context(), req)
}

// wantError also checks what Backend promises of every error.
func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
	if text := err.Error(); len(text) > 1000 || strings.Contains(text, testKey) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Fatalf("the error is not fit to show: %q", text)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// An act is what this test binary does when it is started as an advisor program.
// The first three fields are those of a capture.
type act struct {
	Stdout, Stderr string
	ExitCode       any `json:"exit_code"` // a number, or "killed" for a program that went on waiting

	Endless bool   // repeat Stdout for ever
	Pulse   string // leave a grandchild that keeps creating this file
	Ask     *act   // be counsel, asking an advisor that does this
}

// A visit is what the advisor program found.
type visit struct {
	Args, Env  []string
	Dir, Stdin string
	Files      map[string]string
}

const actVariable = "BACKEND_TEST_ACT"

func TestMain(m *testing.M) {
	path := os.Getenv(actVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	if len(os.Args) == 3 && os.Args[1] == "pulse" {
		for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
			_ = os.WriteFile(os.Args[2], nil, 0o600)
		}
		return
	}
	if err := perform(path); err != nil {
		fmt.Fprintln(os.Stderr, "test program:", err)
		os.Exit(99)
	}
}

func perform(path string) error {
	var a act
	if err := readJSON(path, &a); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if a.Ask != nil {
		b, err := backend.New(policies.Backend{Type: policies.BackendCommand, Command: []string{self}}, []string{actVariable + "=" + path + ".inner"})
		if err == nil {
			if err = writeJSON(path+".inner", a.Ask); err == nil {
				_, err = b.Ask(context.Background(), question)
			}
		}
		return err
	}
	if err := writeJSON(path+".visit", look()); err != nil {
		return err
	}
	if a.Pulse != "" {
		if err := exec.Command(self, "pulse", a.Pulse).Start(); err != nil {
			return err
		}
		for _, err := os.Stat(a.Pulse); err != nil; _, err = os.Stat(a.Pulse) {
			time.Sleep(time.Millisecond)
		}
	}
	fmt.Fprint(os.Stderr, a.Stderr)
	for again := true; again; again = a.Endless {
		fmt.Print(a.Stdout)
	}
	if a.ExitCode == "killed" {
		time.Sleep(time.Minute)
	}
	code, _ := a.ExitCode.(float64)
	os.Exit(int(code))
	return nil
}

func look() visit {
	stdin, _ := io.ReadAll(os.Stdin)
	dir, _ := os.Getwd()
	v := visit{Args: os.Args[1:], Env: os.Environ(), Dir: dir, Stdin: string(stdin), Files: map[string]string{}}
	for _, name := range []string{"system.md", ".gemini/settings.json"} {
		if text, err := os.ReadFile(name); err == nil {
			v.Files[name] = string(text)
		}
	}
	return v
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

func writeJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// A stage is a backend whose program is this test binary.
type stage struct {
	cfg  policies.Backend
	env  []string
	path string
}

func newStage(t *testing.T, typ policies.BackendType, a act) stage {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	path := filepath.Join(home, "act.json")
	if err := writeJSON(path, a); err != nil {
		t.Fatal(err)
	}
	return stage{policies.Backend{Type: typ, Command: []string{self}}, []string{"HOME=" + home, actVariable + "=" + path}, path}
}

func (s stage) visit(t *testing.T) (v visit) {
	t.Helper()
	if err := readJSON(s.path+".visit", &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func capture(t *testing.T, typ policies.BackendType, name string) (a act) {
	t.Helper()
	if err := readJSON(filepath.Join("..", "..", "testdata", "captures", string(typ), name+".json"), &a); err != nil {
		t.Fatal(err)
	}
	return a
}
