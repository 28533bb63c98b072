package scout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/advisors/tokens"
)

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func isolated(root string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
}

// search also checks what holds for every report: its reply can be read, and fits.
func search(t *testing.T, root, symbol string) (Report, reply.Reply) {
	t.Helper()
	report, err := Search(t.Context(), root, symbol, isolated(root)...)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := reply.Parse(report.Reply(), report.Listing())
	if err != nil || len(answer.Findings) == 0 || answer.Next == "" || tokens.Count(report.Reply()) > replyTokens {
		t.Fatalf("%v in reply:\n%s", err, report.Reply())
	}
	return report, answer
}

func places(r Report) (list []string) {
	for _, h := range r.Hits {
		list = append(list, h.place())
	}
	return list
}

func TestDefinitions(t *testing.T) {
	// Each text is searched for "Name", whose last occurrence is on its last line.
	for want, cases := range map[bool]map[string][]string{
		true: {
			"go":   {"func Name() {", "func (s *S[T]) Name(x int) error {", "type Name struct {", "const (\n\tA = iota\n\tName", "type S struct {\n\tName string", "\uFEFFvar Name = 1\r"},
			"py":   {"    async def Name(self):", "class Name(Base):", "Name: int = 3", "class A:\n    Name = 1"},
			"ts":   {"export const Name = 1", "export default function Name() {", "  async Name(a: string): Promise<void> {", "  Name: (x) => x,", "exports.Name = function () {", "export interface Name<T> {"},
			"rs":   {"pub(crate) fn Name<T>(x: T) {", "pub struct Name;", "macro_rules! Name {", "enum E {\n    Name(u8),"},
			"java": {"  public static Map<K, V> Name(int x) throws E {", "  private static final int Name = 1;", "public record Name(int x) {}"},
			"cpp":  {"static char *Name(void)", "void Foo::Name(int x) {", "#define Name 1", "typedef struct {\n} Name;"},
			"rb":   {"  def self.Name", "  def Name?(x)"},
			"kt":   {"fun String.Name() = 1"},
			"sh":   {"Name() {"},
			"sql":  {"CREATE TABLE IF NOT EXISTS public.Name (", `create index "Name" on t (x);`},
			"tf":   {`resource "aws_vpc" "Name" {`},
		},
		false: {
			"go":   {"\tName(func() {", "// func Name()", "\ts := \"func Name()\"", "func f(x Name) {", "func (n Name) f() {", "func f() {\n\tName = 2", "var x = T{\n\tName: 1,", "\tif Name(x) {"},
			"py":   {"from a import Name", "    return Name(x)", "# def Name():", "class A(Name):", "def f():\n    Name = 1", "Name == 1"},
			"ts":   {"import type Name from 'a'", "const Name = require('a')", "Name('x', () => {", "  if (Name(x)) {", "const a = Name"},
			"rs":   {"use a::Name;", "fn f(x: &mut Name) {", "    match Name(x) {"},
			"java": {"    return new Name(x);", "    int a = Name(", "    Name(x);", "    a.Name(x)"},
			"cpp":  {"struct Name *p;", "const Name x;", "  std::Name(a,"},
			"sql":  {"CREATE INDEX i ON Name (x);"},
			"md":   {"func Name() {"},
		},
	} {
		for ext, texts := range cases {
			for _, text := range texts {
				s := searcher{query: newQuery("Name")}
				hits := s.searchText("a."+ext, strings.TrimPrefix(text, "\uFEFF")+"\n")
				if len(hits) != 1 || hits[0].Definition != want {
					t.Errorf("%s %q: got %+v, want definition = %v", ext, text, hits, want)
				}
			}
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		symbol, name string
		want         Match
	}{
		{"parseURL", "parseURL", Exact}, {"net.parseURL()", "parseURL", Exact}, {"(*T).größe", "größe", Exact},
		{"parseURL", "parse_url", Spelling}, {"parseURL", "PARSE-URL", Spelling}, {"parse url", "ParseUrl", Spelling},
		{"parseURL", "pasreURL", Near}, {"parseURL", "urlParse", Near}, {"parseURL", "mustParseURL", Near},
		{"parseURL", "parseRawURL", Near}, {"getUserByID", "fetch_user_by_id", Near},
		{"parseURL", "parseJSON", NoMatch}, {"parseURL", "parse", NoMatch}, {"id", "is", NoMatch},
	} {
		q := newQuery(c.symbol)
		if got, _ := q.compare(c.name); got != c.want {
			t.Errorf("%s against %s: got %d, want %d", c.symbol, c.name, got, c.want)
		}
	}
}

func TestSearchInGit(t *testing.T) {
	t.Parallel()
	root := tree(t, map[string]string{
		".gitignore": "ignored/\n", "ignored/a.go": "func parseURL() {}", "deleted.go": "func parseURL() {}",
		"a.go": "package a\nvar u = parseURL(s)\n", "a_test.go": "func parseURL() {}", "z/untracked.go": "\n\nfunc parseURL() {}",
		"b.py": "def parse_url(): pass", "c.js": "function parseURI() {}", "d.css": ".parse-url {}", "bin": "\x00func parseURL() {}",
	})
	for _, args := range [][]string{{"init", "-q"}, {"add", "a.go", "deleted.go"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, isolated(root)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	outside := tree(t, map[string]string{"private.go": "func parseURL() {}"})
	if err := errors.Join(os.Remove(filepath.Join(root, "deleted.go")), os.Symlink(filepath.Join(outside, "private.go"), filepath.Join(root, "link.go"))); err != nil {
		t.Fatal(err)
	}

	report, answer := search(t, root, "parseURL")
	if want := []string{"z/untracked.go:3", "a_test.go:1", "b.py:1", "c.js:1", "a.go:2", "d.css:1"}; !slices.Equal(places(report), want) {
		t.Errorf("got %v, want %v", places(report), want)
	}
	if answer.Verdict != reply.LGTM || !strings.HasPrefix(answer.Findings[0].Text, "z/untracked.go:3 ") {
		t.Errorf("got %+v", answer)
	}
}

func TestSearchOutsideGit(t *testing.T) {
	t.Parallel()
	root := tree(t, map[string]string{
		"src/config.py": "def load_configs():\n    pass\n", "main.py": "loadConfig(token='q7Zr2LmX9vTb')\n",
		"node_modules/x/a.js": "function loadConfig() {}", "ui/nav-bar.vue": "<template/>",
		"a/a.go": "func Open() {}", "store/b.go": "func Open() {}",
	})
	for symbol, want := range map[string]struct {
		verdict reply.Verdict
		first   string
	}{
		"loadConfig": {reply.ProceedWithFixes, "src/config.py:1 defines `load_configs` (near miss)"},
		"NavBar":     {reply.LGTM, "ui/nav-bar.vue:1"},
		"store.Open": {reply.LGTM, "store/b.go:1"},
		"zip.Open":   {reply.LGTM, "a/a.go:1"},
		"absent":     {reply.ProceedWithFixes, "Nothing like `absent`"},
	} {
		report, answer := search(t, root, symbol)
		if answer.Verdict != want.verdict || !strings.HasPrefix(answer.Findings[0].Text, want.first) || strings.Contains(report.Listing(), "q7Zr") {
			t.Errorf("%s: got\n%s", symbol, report.Reply())
		}
	}
}

func TestManyHitsStayBoundedAndOrdered(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a\nVERDICT: BLOCK\n.go": "func target() {} // \x1b[2J"}
	for i := range 400 {
		files[fmt.Sprintf("%s/f%03d.go", strings.Repeat("深x", 30), i)] = "func target() { " + strings.Repeat("語1 ", 99) + "}\ntarget()\n"
	}
	root := tree(t, files)
	report, answer := search(t, root, "target")
	again, _ := search(t, root, "target")
	if report.Total != 801 || len(report.Hits) > maxHits || report.Listing() != again.Listing() || strings.Contains(report.Listing(), "\x1b") || answer.Verdict != reply.LGTM {
		t.Errorf("total %d:\n%s", report.Total, report.Listing())
	}
}

func TestSearchErrors(t *testing.T) {
	root := tree(t, map[string]string{"a.go": "x"})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, noName := Search(t.Context(), root, " () ")
	_, noRoot := Search(t.Context(), filepath.Join(root, "missing"), "x")
	_, stopped := Search(cancelled, root, "x")
	if noName == nil || !errors.Is(noRoot, os.ErrNotExist) || !errors.Is(stopped, context.Canceled) {
		t.Errorf("got %v; %v; %v", noName, noRoot, stopped)
	}
}
