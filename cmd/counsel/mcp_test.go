package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpHost is a host with `counsel mcp` as its child, and one scripted model, m.
type mcpHost struct {
	*sandbox
	session  *mcp.ClientSession
	progress chan string
}

func newMCPHost(t *testing.T, flags ...string) *mcpHost {
	h := &mcpHost{sandbox: newSandbox(t), progress: make(chan string, 100)}
	h.config(modelsConfig(h.home, "m"))
	h.write(filepath.Join(h.home, "m.reply"), verdictReply("m", "BLOCK"))
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { h.progress <- r.Params.Message },
	})
	var err error
	if h.session, err = client.Connect(t.Context(), &mcp.CommandTransport{Command: h.command("counsel", append(flags, "mcp")...)}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.session.Close() })
	return h
}

// call checks that both forms of the result match want.
func (h *mcpHost) call(name, args, want string) {
	h.tb.Helper()
	result, err := h.session.CallTool(h.tb.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		h.tb.Fatal(err)
	}
	value, _ := json.Marshal(result.StructuredContent)
	for _, form := range []string{result.Content[0].(*mcp.TextContent).Text, string(value)} {
		if !regexp.MustCompile(want).MatchString(form) || strings.Contains(form, "--trusted") {
			h.tb.Fatalf("%s %s: want %s in\n%s", name, args, want, form)
		}
	}
	if result.IsError != strings.HasPrefix(string(value), `{"error"`) {
		h.tb.Errorf("%s: isError is %t for %s", name, result.IsError, value)
	}
}

const mcpTradeoff = `{"trigger":"tradeoff","options":["a","b"],"question":"Which?"}`

// startSlow starts a consult whose advisor holds its answer, and returns its id.
func (h *mcpHost) startSlow(ctx context.Context) string {
	h.write(filepath.Join(h.home, "m.hold"), "")
	params := &mcp.CallToolParams{Name: "consult", Arguments: json.RawMessage(mcpTradeoff)}
	params.SetProgressToken("token")
	go func() { _, _ = h.session.CallTool(ctx, params) }()
	for {
		select {
		case message := <-h.progress:
			if _, id, ok := strings.Cut(message, "of consult "); ok && callCount(h.home) == 1 {
				return id
			}
		case <-time.After(time.Minute):
			h.tb.Fatal("no progress came")
		}
	}
}

func (h *mcpHost) release() {
	if err := os.Remove(filepath.Join(h.home, "m.hold")); err != nil {
		h.tb.Fatal(err)
	}
}

func TestMCPTools(t *testing.T) {
	t.Parallel()
	h := newMCPHost(t)
	h.write(".claude/skills/pdf-forms/SKILL.md", "---\nname: pdf-forms\ndescription: Fill in PDF forms.\ncategory: papers\n---\nUse a pen.\n")
	h.call("route_skill", `{"query":"fill in this pdf form"}`, "pdf-forms")
	h.call("search_skills", `{"query":"pdf"}`, "Fill in PDF forms")
	h.call("list_skill_categories", `{}`, "papers")
	h.call("get_skill_details", `{"id":"pdf-forms"}`, "Use a pen")
	h.call("skill_list", `{"search":"PDF"}`, "pdf-forms")
	h.call("task", `{"action":"create","title":"tidy"}`, "todo")
	h.call("task", `{"action":"list"}`, "tidy")
	h.call("task", `{"action":"get"}`, "needs an id")

	h.call("consult", `{"trigger":"tradeoff","options":["a"],"question":"Which?"}`, "execute yourself")
	h.write("migrations/1.sql", "CREATE TABLE t (id int);\n")
	h.call("check", `{}`, "--trigger schema --gate dba")
	h.call("gate", `{}`, `Passed: false|"passed":false`)
	h.call("gate", `{"consult":true}`, "marker-of-m")

	h.write(filepath.Join(h.home, "m.fail"), "quota exhausted")
	h.call("consult", mcpTradeoff, "quota exhausted")
	h.call("consult_status", `{"action":"defer"}`, "deferred")
	h.call("consult_status", `{"action":"waive","risk":"a guess"}`, "waived: a guess")
}

func TestMCPIsNeverTrustedAndStaysInTheProject(t *testing.T) {
	t.Parallel()
	h := newMCPHost(t, "--trusted")
	h.write(filepath.Join(h.home, "private.txt"), "private\n")
	paths := []string{"../home/private.txt", filepath.ToSlash(filepath.Join(h.home, "private.txt"))}
	if os.Symlink(h.home, filepath.Join(h.dir, "link")) == nil {
		paths = append(paths, "link/private.txt")
	}
	for _, path := range paths {
		h.call("consult", `{"trigger":"tradeoff","options":["a","b"],"question":"Which?","artifact":"`+path+`"}`, "outside")
	}
	if n := callCount(h.home); n != 0 {
		t.Errorf("%d calls", n)
	}

	h.config("backend: inbox")
	h.write("migrations/1.sql", "CREATE TABLE t (id int);\n")
	var waiting struct{ ID string }
	if err := json.Unmarshal([]byte(h.run("counsel", "consult", "--trigger", "schema", "--json").stdout), &waiting); err != nil {
		t.Fatal(err)
	}
	h.call("consult_status", `{"id":"`+waiting.ID+`"}`, "CREATE TABLE t")
	h.call("answer", `{"id":"`+waiting.ID+`","reply":"VERDICT: LGTM"}`, "needs_trust")
}

func TestMCPCancelEndsTheAdvisor(t *testing.T) {
	t.Parallel()
	h := newMCPHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	id := h.startSlow(ctx)
	cancel()
	h.call("consult_status", `{"id":"`+id+`"}`, "unavailable")
	h.release()
	h.call("consult_status", `{"id":"`+id+`","action":"retry"}`, "marker-of-m")
}

// timedOut is a context that reports a deadline when it is cancelled.
type timedOut struct{ context.Context }

func (c timedOut) Err() error {
	if c.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

func TestMCPHostTimeoutLosesNoCall(t *testing.T) {
	t.Parallel()
	h := newMCPHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	h.startSlow(timedOut{ctx})
	cancel()
	time.Sleep(time.Second) // Time for the advisor to be ended, if it were going to be.
	h.release()
	h.call("consult_status", `{}`, "marker-of-m")
	if n := callCount(h.home); n != 1 {
		t.Errorf("%d calls", n)
	}
}

func TestMCPSettlesARunningConsultWhenTheHostLeaves(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.config(modelsConfig(s.home, "m"))
	s.write(filepath.Join(s.home, "m.hold"), "")
	server := s.command("counsel", "mcp")
	stdin, err := server.StdinPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("cannot start the server: ", err)
	}
	_, _ = stdin.Write([]byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"consult","arguments":` + mcpTradeoff + "}}\n"))
	for start := time.Now(); callCount(s.home) == 0 && time.Since(start) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
	}
	_ = stdin.Close()
	if err := server.Wait(); err != nil {
		t.Fatal(err)
	}
	if log := s.must("counsel", "log"); !strings.Contains(log, "unavailable") {
		t.Errorf("the log is\n%s", log)
	}
}
