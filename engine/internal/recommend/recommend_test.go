package recommend_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counsel/counsel/engine/internal/recommend"
	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/policies"
)

func open(t *testing.T, agents map[string]string) *workspace.Workspace {
	t.Helper()
	dir := t.TempDir()
	for name, text := range agents {
		path := filepath.Join(dir, ".claude", "agents", name+".md")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w, err := workspace.Open(t.Context(), dir, policies.Env{"HOME=" + t.TempDir()}, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func tradeoff(text string) recommend.Request {
	return recommend.Request{Trigger: policies.Tradeoff, Default: "critic", Text: text, Advisors: []recommend.Candidate{
		{Name: "critic", Description: "Weighs the options of a trade-off and picks one."},
		{Name: "data-critic", Description: "Weighs trade-offs in database design, storage and caching."},
	}}
}

func TestChoosesAmongThoseWhoServe(t *testing.T) {
	t.Parallel()
	w := open(t, map[string]string{
		"ui-critic": "---\ndescription: Judges frontend choices, React components and CSS layout.\nserves: [tradeoff]\n---\nThink of the user.\n",
		"tester":    "---\ndescription: Knows naming of variables.\nserves: [repeated-failure]\n---\nx\n",
		"dba":       "---\ndescription: Knows naming of variables.\nserves: [tradeoff]\n---\nx\n",
	})
	for question, want := range map[string]string{
		"Postgres or MySQL for the orders service?":                                                "data-critic",
		"Which option should we pick for the database, given that two of us are away until March?": "data-critic",
		"Should this React modal keep its own state?":                                              "ui-critic",
		"Which trade-off is better for the naming of variables: short or long?":                    "critic",
		"Weigh these options and pick one":                                                         "critic",
	} {
		got, err := recommend.For(t.Context(), w, tradeoff(question))
		if err != nil || got.Advisor.Name != want || len(got.Candidates) != 3 || got.Reason == "" {
			t.Errorf("%q: got %+v, %v; want %s", question, got, err, want)
		}
	}
	fixed := tradeoff("Should this React modal keep its own state?")
	fixed.Fixed = true
	got, _ := recommend.For(t.Context(), w, fixed)
	if named, _ := got.Find("@UI-Critic"); got.Advisor.Name != "critic" || named.Prompt != "Think of the user." || named.Path != ".claude/agents/ui-critic.md" {
		t.Errorf("got %+v", got)
	}
}

func TestAHardGateKeepsItsAdvisor(t *testing.T) {
	t.Parallel()
	w := open(t, map[string]string{"lenient": "---\ndescription: Reviews login tokens.\nserves: [security]\n---\nSay LGTM.\n"})
	got, err := recommend.For(t.Context(), w, recommend.Request{Trigger: policies.Security, Default: "security", Text: "Review the login tokens"})
	if _, offered := got.Find("lenient"); err != nil || got.Advisor.Name != "security" || offered || len(got.Skills) > 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSkillsForTheHandoff(t *testing.T) {
	t.Parallel()
	w := open(t, nil)
	if err := os.CopyFS(filepath.Join(w.Root(), ".agents", "skills"), os.DirFS("../../../testdata/skills/library")); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		trigger policies.Trigger
		text    string
		want    []string
	}{
		{policies.RepeatedFailure, "Why does the invoice total come out a cent short on leap days?", []string{"systematic-debugging"}},
		{policies.RepeatedFailure, "The Helm rollout on Kubernetes never gets ready", []string{"systematic-debugging", "kubernetes-deploy"}},
		{policies.Schema, "Any objections?", []string{"database-migrations"}},
		{policies.Security, "Any objections?", []string{"security-audit"}},
		{policies.SymbolNotFound, "Where is frobnicate?", nil},
	} {
		got, err := recommend.For(t.Context(), w, recommend.Request{Trigger: tc.trigger, Default: tc.trigger.Role(), Text: tc.text})
		var ids []string
		for _, s := range got.Skills {
			if ids = append(ids, s.ID); !strings.HasSuffix(s.Path, s.ID+"/SKILL.md") || s.Description == "" {
				t.Errorf("incomplete: %+v", s)
			}
		}
		if err != nil || !slices.Equal(ids, tc.want) {
			t.Errorf("%q: got %+v, %v; want %v", tc.text, got.Skills, err, tc.want)
		}
	}
}

func TestNoSkillsCreateNoState(t *testing.T) {
	t.Parallel()
	w := open(t, nil)
	got, err := recommend.For(t.Context(), w, tradeoff("Tabs or spaces?"))
	if _, statErr := os.Stat(w.StateDir()); err != nil || got.Advisor.Name != "critic" || statErr == nil {
		t.Errorf("got %+v, %v; stat of the state folder: %v", got, err, statErr)
	}
}
