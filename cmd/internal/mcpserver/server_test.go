package mcpserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/counsel/counsel/advisors/tokens"
	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/testdata/mockmodel"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, config string, patience time.Duration) *mcp.ClientSession {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, ".counsel"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600))
	s := newServer(t.Context(), project.Options{Dir: dir, Env: []string{"COUNSEL_CONFIG=" + filepath.Join(dir, "config.yaml")}})
	s.patience = patience
	near, far := mcp.NewInMemoryTransports()
	_, err := s.sdk.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() {
		_ = session.Close()
		s.jobs.Wait()
	})
	return session
}

func TestToolListStaysSmall(t *testing.T) {
	t.Parallel()
	list, err := connect(t, "", time.Minute).ListTools(t.Context(), nil)
	must(t, err)
	data, err := json.Marshal(list.Tools)
	must(t, err)
	count := tokens.Count(string(data) + instructions)
	t.Logf("%d tools, %d bytes, %d tokens with the instructions", len(list.Tools), len(data), count)
	if count >= 2000 || len(list.Tools) < 12 {
		t.Error("want twelve tools or more, in under 2,000 tokens")
	}
}

func TestASlowConsultIsHandedBackAsRunning(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	model := mockmodel.StartFunc(t, func(mockmodel.Request) mockmodel.Turn {
		select {
		case <-release:
			return mockmodel.Turn{Text: "VERDICT: LGTM"}
		case <-t.Context().Done():
			return mockmodel.Turn{Status: http.StatusGone}
		}
	})
	session := connect(t, fmt.Sprintf("{backend: m, backends: {m: {type: openai, model: m, base_url: %q}}}", model.URL+"/v1"), 50*time.Millisecond)
	until := func(want, name, args string) {
		t.Helper()
		for {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
			must(t, err)
			text := result.Content[0].(*mcp.TextContent).Text
			if strings.Contains(text, want) {
				return
			} else if !strings.Contains(text, "answering") {
				t.Fatalf("%s: %s", name, text)
			}
		}
	}
	until("answering", "consult", `{"trigger":"tradeoff","options":["a","b"],"question":"Which?"}`)
	for len(model.Requests()) == 0 {
		until("answering", "consult", `{"trigger":"tradeoff","options":["a","b"],"question":"Which?"}`)
	}
	until("call consult_status with id", "consult_status", `{}`)
	close(release)
	until("VERDICT: LGTM", "consult_status", `{}`)
	if n := len(model.Requests()); n != 1 {
		t.Errorf("%d calls", n)
	}
}
