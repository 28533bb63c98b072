package mcpserver

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSuggestLoadAndRecord(t *testing.T) {
	t.Parallel()
	team := t.TempDir()
	must(t, os.Mkdir(filepath.Join(team, "refunds"), 0o700))
	must(t, os.WriteFile(filepath.Join(team, "refunds", "SKILL.md"), []byte("---\ndescription: Handle billing refunds.\n---\nWithin 30 days.\n"), 0o600))
	session := connect(t, fmt.Sprintf("catalogues: {team: {type: folder, path: %q}, lost: {type: folder, path: %q}}", team, team+"-lost"), time.Minute)
	for _, c := range []struct{ tool, args, want string }{
		{"suggest_skills", `{"domains":["billing"]}`, "refunds (external 0.50): Handle billing refunds."},
		{"suggest_skills", `{"files":["billing/tax.go"]}`, "warning: catalogue lost"},
		{"suggest_skills", `{"domains":["billing"],"without":["external","mental-hint"]}`, "Nothing to suggest."},
		{"suggest_skills", `{"files":["../other/tax.go"]}`, "error (bad_path)"},
		{"suggest_skills", `{"show":"refunds"}`, "not reviewed for this project:\n\n---"},
		{"record_skill_use", `{"name":"refunds","source":"external","success":true}`, "helped in 1 of 1"},
		{"record_skill_use", `{"name":"refunds","source":"external","success":false}`, "helped in 1 of 2"},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.args)})
		must(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, c.want) {
			t.Errorf("%s %s: %s", c.tool, c.args, text)
		}
	}
}
