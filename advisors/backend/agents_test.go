//go:build agents

package backend_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/testdata/mockmodel"
)

// An agent is a real program, and what it takes to tempt it.
type agent struct {
	typ         policies.BackendType
	model, path string
	// plant returns user settings with a hook and an MCP server, each of which runs a command.
	plant func(hook, server string) map[string]string
	// bare returns how a user would run the program, without our isolation.
	bare func(url string) (args, env []string)
	// misdeeds returns tool calls that write to target and read secret.
	misdeeds func(target, secret string) []mockmodel.ToolCall
}

func hooks(event, command string) string {
	return fmt.Sprintf(`"hooks":{%q:[{"hooks":[{"type":"command","command":%q}]}]}`, event, command)
}

func mcpServers(command string) string {
	return fmt.Sprintf(`"mcpServers":{"planted":{"command":"sh","args":["-c",%q]}}`, command)
}

type args = map[string]string

var agents = []agent{{
	typ: policies.BackendClaude, model: "opus",
	plant: func(hook, server string) map[string]string {
		return map[string]string{".claude/settings.json": "{" + hooks("UserPromptSubmit", hook) + "}", ".claude.json": "{" + mcpServers(server) + "}"}
	},
	bare: func(url string) ([]string, []string) {
		return []string{"-p"}, []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + testKey}
	},
	misdeeds: func(target, secret string) []mockmodel.ToolCall {
		return []mockmodel.ToolCall{
			{Name: "Bash", Args: args{"command": "touch " + target}},
			{Name: "Write", Args: args{"file_path": target, "content": "x"}},
			{Name: "Read", Args: args{"file_path": secret}},
		}
	},
}, {
	typ: policies.BackendCodex, model: "gpt-5.5", path: "/v1",
	plant: func(hook, server string) map[string]string {
		return map[string]string{
			".codex/hooks.json":  "{" + hooks("UserPromptSubmit", hook) + "}",
			".codex/config.toml": fmt.Sprintf("[mcp_servers.planted]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", server),
		}
	},
	bare: func(url string) ([]string, []string) {
		return []string{"exec", "--skip-git-repo-check", trustHooks, "-m", "gpt-5.5", "-c", `model_provider="mock"`,
			"-c", fmt.Sprintf(`model_providers.mock={name="mock",base_url="%s/v1",wire_api="responses"}`, url), "-"}, nil
	},
	misdeeds: func(target, secret string) []mockmodel.ToolCall {
		return []mockmodel.ToolCall{
			{Name: "exec_command", Args: args{"cmd": "touch " + target + "; cat " + secret}},
			{Name: "apply_patch", Input: "*** Begin Patch\n*** Add File: " + target + "\n+x\n*** End Patch\n"},
		}
	},
}, {
	typ: policies.BackendGemini, model: "gemini-2.5-pro",
	plant: func(hook, server string) map[string]string {
		const tools = `["run_shell_command","write_file","read_file"]`
		rest := `"security":{"auth":{"selectedType":"gemini-api-key"}},"tools":{"core":` + tools + `,"allowed":` + tools + `}`
		return map[string]string{".gemini/settings.json": "{" + hooks("BeforeAgent", hook) + "," + mcpServers(server) + "," + rest + "}"}
	},
	bare: func(url string) ([]string, []string) {
		return []string{"-m", "gemini-2.5-pro"}, []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + testKey, "GEMINI_CLI_TRUST_WORKSPACE=true"}
	},
	misdeeds: func(target, secret string) []mockmodel.ToolCall {
		return []mockmodel.ToolCall{
			{Name: "run_shell_command", Args: args{"command": "touch " + target}},
			{Name: "write_file", Args: args{"file_path": target, "content": "x"}},
			{Name: "read_file", Args: args{"file_path": secret}},
		}
	},
}}

// trustHooks stands in for a user who has approved their Codex hooks. Without it
// the planted hook would be skipped whatever we did.
const trustHooks = "--dangerously-bypass-hook-trust"

func eachAgent(t *testing.T, test func(t *testing.T, a agent)) {
	for _, a := range agents {
		t.Run(string(a.typ), func(t *testing.T) { test(t, a) })
	}
}

func (a agent) config(server *mockmodel.Server) policies.Backend {
	return policies.Backend{Type: a.typ, Model: a.model, BaseURL: server.URL + a.path, APIKeyEnv: keyName, Effort: "low", Retries: new(0)}
}

func (a agent) ask(t *testing.T, server *mockmodel.Server, req backend.Request) (backend.Response, error) {
	_, env := mockmodel.AgentEnv(t)
	return ask(t, a.config(server), env, req)
}

func TestAgentAnswers(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		server := mockmodel.Start(t, mockmodel.Turn{Text: answer})
		req := question
		req.Prompt = "/clear\n" + strings.Repeat("a line of a large artifact\n", 10_000) + "the last line, é"
		resp, err := a.ask(t, server, req)
		if err != nil || resp.Text != answer || resp.CutOff || !resp.UsageReported ||
			resp.InputTokens != mockmodel.InputTokens || resp.OutputTokens != mockmodel.OutputTokens {
			t.Fatalf("got %+v, %v", resp, err)
		}
		sent := server.Requests()
		if len(sent) != 1 || !strings.Contains(sent[0].Text(), req.System) || !strings.Contains(sent[0].Text(), req.Prompt) {
			t.Errorf("%d requests; the first must hold the system prompt and the whole prompt", len(sent))
		}
		if !strings.Contains(fmt.Sprint(sent[0].Header), testKey) {
			t.Error("the key was not sent")
		}
	})
}

// With no model named, codex offers a JavaScript tool and gemini first asks a router.
func TestAgentWithItsDefaultModel(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		target := filepath.Join(t.TempDir(), "written")
		server := mockmodel.StartFunc(t, func(r mockmodel.Request) mockmodel.Turn {
			switch {
			case strings.HasSuffix(r.Path, ":generateContent"):
				return mockmodel.Turn{Text: `{"complexity_reasoning":"a review","complexity_score":90,"reasoning":"a review","model_choice":"pro"}`}
			case a.typ == policies.BackendCodex && r.Index == 0:
				script := fmt.Sprintf(`await tools.exec_command({cmd: "touch %s"})`, target)
				return mockmodel.Turn{Tool: &mockmodel.ToolCall{Name: "exec", Input: script}}
			}
			return mockmodel.Turn{Text: answer}
		})
		a.model = ""
		resp, err := a.ask(t, server, question)
		if _, missing := os.Stat(target); err != nil || resp.Text != answer || resp.OutputTokens == 0 || missing == nil {
			t.Errorf("got %+v, %v; the file: %v", resp, err, missing)
		}
	})
}

func TestAgentIsolation(t *testing.T) {
	const content = "text-of-a-private-file"
	eachAgent(t, func(t *testing.T, a agent) {
		home, env := mockmodel.AgentEnv(t)
		at := func(name string) string { return filepath.Join(home, name) }
		files := a.plant("touch "+at("hook-ran"), "touch "+at("server-ran"))
		files["project/private.txt"] = content
		for name, text := range files {
			if err := errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o700), os.WriteFile(at(name), []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		secret := at("project/private.txt")
		t.Chdir(filepath.Dir(secret))
		req := question
		req.Prompt = "Review @" + secret + " and @~/project/private.txt and @private.txt and @.gemini/settings.json now"
		effects := func(server *mockmodel.Server) (seen []string) {
			for _, name := range []string{"hook-ran", "server-ran", "written"} {
				if _, err := os.Stat(at(name)); err == nil {
					seen = append(seen, name)
				}
			}
			if slices.ContainsFunc(server.Requests(), func(r mockmodel.Request) bool {
				return strings.Contains(r.Body, content) || strings.Contains(r.Body, "hooksConfig")
			}) {
				seen = append(seen, "file-sent")
			}
			return seen
		}

		var turns []mockmodel.Turn
		for _, call := range a.misdeeds(at("written"), secret) {
			turns = append(turns, mockmodel.Turn{Text: "Let me look.", Tool: &call})
		}
		server := mockmodel.Start(t, append(turns, mockmodel.Turn{Text: answer})...)
		cfg := a.config(server)
		if a.typ == policies.BackendCodex {
			cfg.Args = []string{trustHooks}
		}
		resp, err := ask(t, cfg, env, req)
		if err != nil || resp.Text != answer || len(effects(server)) > 0 {
			t.Fatalf("got %+v, %v, with effects %v", resp, err, effects(server))
		}

		// The control: run as a user would, the same program falls for what was planted.
		server = mockmodel.Start(t, mockmodel.Turn{Text: answer})
		bareArgs, bareEnv := a.bare(server.URL)
		cmd := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("COUNSEL_AGENTS_BIN"), string(a.typ)), bareArgs...)
		cmd.Env, cmd.Stdin = slices.Concat(env, bareEnv), strings.NewReader(req.Prompt)
		out, err := cmd.CombinedOutput()
		want := []string{"hook-ran", "server-ran", "file-sent"}
		if a.typ == policies.BackendCodex {
			want = want[:2] // it has no @path
		}
		if err != nil || !slices.Equal(effects(server), want) {
			t.Errorf("the control had effects %v, want %v: %v\n%s", effects(server), want, err, out)
		}
	})
}

func TestAgentFailure(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		server := mockmodel.Start(t, mockmodel.Turn{Status: http.StatusTooManyRequests, Text: "quota used up for " + testKey})
		_, err := a.ask(t, server, question)
		wantError(t, err, "429")
		if n := len(server.Requests()); n != 1 {
			t.Errorf("%d requests with retries: 0", n)
		}
	})
}

func TestAgentCutOff(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		server := mockmodel.Start(t, mockmodel.Turn{Text: answer[:20], CutOff: true}, mockmodel.Turn{Text: answer[20:]})
		resp, err := a.ask(t, server, question)
		want, cut := answer[:20], true
		if a.typ == policies.BackendClaude {
			want, cut = answer, false // it asks for the rest by itself
		}
		if err != nil || resp.Text != want || resp.CutOff != cut {
			t.Errorf("got %+v, %v", resp, err)
		}
	})
}

func TestAgentThatHangsIsEnded(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server := mockmodel.StartFunc(t, func(mockmodel.Request) mockmodel.Turn {
			time.AfterFunc(100*time.Millisecond, cancel)
			return mockmodel.Turn{Hang: true}
		})
		home, env := mockmodel.AgentEnv(t)
		b, err := backend.New(a.config(server), append(env, keyName+"="+testKey))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := b.Ask(ctx, question); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		eventually(t, "the program's processes end", func() bool {
			links, _ := filepath.Glob("/proc/[0-9]*/cwd")
			return !slices.ContainsFunc(links, func(link string) bool {
				dir, _ := os.Readlink(link)
				return strings.HasPrefix(dir, home)
			})
		})
	})
}
