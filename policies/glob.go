package policies

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds what the braces of one glob expand to.
const maxAlternatives = 1024

// Globs matches paths from the root of a project. It reads globs as CODEOWNERS
// and .gitignore do: one with no slash before its end matches at any depth, a
// leading / or ./ ties it to the root, and a folder's name covers its content.
type Globs []glob

type glob struct {
	rule    string // as written, with one choice made in each pair of braces
	pattern string // as doublestar takes it
	needs   pairs
}

// CompileGlobs prepares globs that the loader has accepted.
func CompileGlobs(written []string) Globs {
	var globs Globs
	for _, text := range written {
		text = strings.TrimSpace(text)
		anchored := strings.Contains(strings.TrimSuffix(text, "/"), "/")
		for _, rule := range expandBraces(nil, text) {
			pattern := normalGlob(rule, anchored)
			globs = append(globs, glob{rule, pattern, literalPairs(pattern)})
		}
	}
	return globs
}

// Match returns the first rule that matches the file.
func (gs Globs) Match(path string) (rule string, ok bool) {
	has := pairsOf(path)
	for i := range gs {
		if g := &gs[i]; has.cover(&g.needs) && doublestar.MatchUnvalidated(g.pattern, path) {
			return g.rule, true
		}
	}
	return "", false
}

// Reach returns the first rule that names dir on its way to the files it
// matches, as infra/prod/** names infra. A rule such as **/*.sql, which could
// match in any folder at all, names none.
func (gs Globs) Reach(dir string) (rule string, ok bool) {
	for _, g := range gs {
		for i, c := range g.pattern {
			if c != '/' || strings.Trim(g.pattern[:i], "*/") == "" {
				continue
			}
			if matched, _ := doublestar.Match(g.pattern[:i], dir); matched {
				return g.rule, true
			}
		}
	}
	return "", false
}

func normalGlob(rule string, anchored bool) string {
	var parts []string
	if !anchored {
		parts = append(parts, "**")
	}
	for part := range strings.SplitSeq(rule, "/") {
		switch {
		case part == "" || part == ".":
		case len(part) > 2 && strings.HasPrefix(part, "**"): // **.sql, as workflow filters have it
			parts = append(parts, "**", part[1:])
		default:
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 || strings.HasSuffix(rule, "/") || !strings.ContainsAny(parts[len(parts)-1], "*?") {
		parts = append(parts, "**") // doublestar lets name/** match name too.
	}
	return strings.Join(slices.CompactFunc(parts, func(a, b string) bool { return a == "**" && b == a }), "/")
}

// expandBraces appends every spelling of text, and stops once past maxAlternatives.
func expandBraces(out []string, text string) []string {
	var cuts []int
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(0, strings.IndexByte(text[i:], ']'))
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			for n := 1; n < len(cuts) && len(out) <= maxAlternatives; n++ {
				out = expandBraces(out, text[:cuts[0]]+strings.TrimSpace(text[cuts[n-1]+1:cuts[n]])+text[i+1:])
			}
			return out
		}
	}
	return append(out, text)
}

// pairs is a hashed set of adjacent bytes. A path that lacks a pair which a
// pattern spells out cannot match it, and finding that out costs a hundredth of
// a match: the default gates expand to some two hundred patterns.
type pairs [4]uint64

func (p *pairs) add(text string) {
	for i := 1; i < len(text); i++ {
		bit := text[i-1]*37 + text[i]
		p[bit>>6] |= 1 << (bit & 63)
	}
}

func (p *pairs) cover(q *pairs) bool {
	return q[0]&^p[0]|q[1]&^p[1]|q[2]&^p[2]|q[3]&^p[3] == 0
}

func pairsOf(path string) (p pairs) {
	p.add(path)
	return p
}

func literalPairs(pattern string) (p pairs) {
	if strings.ContainsAny(pattern, "\\\uFFFD") {
		return p
	}
	for {
		end := strings.IndexAny(pattern, "*?[/")
		if end < 0 {
			p.add(pattern)
			return p
		}
		p.add(pattern[:end])
		if pattern[end] == '[' {
			end += max(0, strings.IndexByte(pattern[end:], ']'))
		}
		pattern = pattern[end+1:]
	}
}

// globHint says how to mend a glob, or nothing if it is sound.
func globHint(text string) string {
	text = strings.TrimSpace(text)
	_, escaped, hasEscape := strings.Cut(text, `\`)
	switch {
	case text == "":
		return "remove the empty entry"
	case strings.HasPrefix(text, "!"):
		return "list what the gate leaves out under `exclude`, without the !"
	case hasEscape && (strings.HasPrefix(escaped, "**") || strings.HasPrefix(escaped, "*.") || strings.IndexAny(escaped, `*?[]{}\ #!,`) != 0):
		return "separate folders with /, also on Windows"
	case slices.Contains(strings.Split(text, "/"), ".."):
		return "write the path from the root of the repository"
	case !doublestar.ValidatePattern(text):
		return "close every [ and {"
	case len(expandBraces(nil, text)) > maxAlternatives:
		return "split it into several globs with fewer braces"
	}
	return ""
}

// LiteralGlob returns the glob for one path from the root, whatever its name holds.
func LiteralGlob(path string) string {
	glob := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(path)
	if !strings.Contains(path, "/") || strings.HasPrefix(path, "!") {
		return "/" + glob
	}
	return glob
}
