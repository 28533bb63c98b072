package skills

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid draws the graph as a flowchart. Derived edges are dotted, and conflicts end in a cross.
func (g Graph) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	// Nodes are numbered, since an id such as "end" would be read as syntax.
	number := make(map[string]int, len(g.Nodes))
	for i, n := range g.Nodes {
		number[n.ID] = i
		fmt.Fprintf(&b, "  n%d[\"%s\"]\n", i, mermaidText(n.ID))
	}
	for _, e := range g.Edges {
		arrow := "-->"
		if e.Derived {
			arrow = "-.->"
		} else if e.Type == "conflicts_with" {
			arrow = "--x"
		}
		fmt.Fprintf(&b, "  n%d %s|%s| n%d\n", number[e.Source], arrow, mermaidText(e.Type), number[e.Target])
	}
	return b.String()
}

// mermaidText writes as an entity whatever could end a label, or be read as HTML or Markdown.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_:. ", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
