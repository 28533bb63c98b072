package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

// TestDocs holds the generated parts of the manual to the program.
func TestDocs(t *testing.T) {
	diagram, err := engine.Diagram()
	if err != nil {
		t.Fatal(err)
	}
	for page, want := range map[string]string{
		"architecture.md": "```mermaid\n" + diagram + "```\n",
		"commands.md":     reference(t, (&app{}).root()),
	} {
		const begin, end = "<!-- written by `make docs` -->\n", "<!-- end -->\n"
		path := "../../../docs/" + page
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		before, rest, _ := strings.Cut(string(data), begin)
		got, after, found := strings.Cut(rest, end)
		switch {
		case found && *update:
			if err := os.WriteFile(path, []byte(before+begin+want+end+after), 0o644); err != nil {
				t.Fatal(err)
			}
		case got != want:
			t.Errorf("docs/%s is out of date; run `make docs`", page)
		}
	}
}

func reference(t *testing.T, root *cobra.Command) string {
	var b strings.Builder
	fmt.Fprintf(&b, "```text\n%s```\n", root.PersistentFlags().FlagUsages())
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		if !cmd.IsAvailableCommand() {
			return
		}
		if cmd.Example == "" {
			t.Errorf("%s has no example in its help", cmd.CommandPath())
		}
		if !cmd.HasSubCommands() || cmd.HasAvailableLocalFlags() {
			fmt.Fprintf(&b, "\n### %s\n\n%s.\n\n```text\n%s %s\n%s```\n",
				strings.TrimPrefix(cmd.CommandPath(), "counsel "), cmd.Short, cmd.Parent().CommandPath(), cmd.Use, cmd.LocalFlags().FlagUsages())
		}
		for _, child := range cmd.Commands() {
			describe(child)
		}
	}
	for _, group := range root.Groups() {
		if group.ID == stableHeading {
			continue // They have a page of their own.
		}
		fmt.Fprintf(&b, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				describe(cmd)
			}
		}
	}
	return b.String()
}

func TestCommandsAreListedUnderTheirOwnNames(t *testing.T) {
	for _, s := range commandGroups() {
		for _, e := range s.entries {
			if got := e.build(&app{}).Name(); got != e.name {
				t.Errorf("%s is listed as %s", got, e.name)
			}
		}
	}
}
