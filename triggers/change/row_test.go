package change

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParseRows(f *testing.F) {
	head := ":100644 100755 " + strings.Repeat("a", 40) + " " + strings.Repeat("b", 40) + " M\x00"
	for _, seed := range []string{"", head + "a\x00", head + "a\nb\x00" + head + ":\xff\x00", head, head + "cut"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		rows, err := parseRows(out)
		if err != nil {
			return
		}
		if len(rows)*2 != strings.Count(out, "\x00") {
			t.Fatalf("%q gave %d rows", out, len(rows))
		}
		for _, r := range rows {
			if !strings.Contains(out, fmt.Sprintf(":%s %s %s %s ", r.OldMode, r.NewMode, r.OldID, r.NewID)) || !strings.Contains(out, "\x00"+r.Path+"\x00") {
				t.Fatalf("%q gave %q", out, r)
			}
			var back Row
			data, err := json.Marshal(r)
			if err != nil || json.Unmarshal(data, &back) != nil || back.Path != r.Path {
				t.Fatalf("%q came back from JSON as %q", r.Path, back.Path)
			}
			if q := Quote(r.Path); !utf8.ValidString(q) || strings.ContainsAny(q, "\n\x1b") {
				t.Fatalf("%q is quoted as %q", r.Path, q)
			}
		}
	})
}

func TestDigestCoversEveryField(t *testing.T) {
	t.Parallel()
	a, b := Row{"a\xff", "1", "2", "3", "4"}, Row{"b", "1", "2", "3", "4"}
	if Digest([]Row{a, b}) != Digest([]Row{b, a}) {
		t.Error("the order of rows matters")
	}
	seen := map[string]bool{Digest([]Row{b}): true}
	for _, r := range []Row{a, {"a\xfe", "1", "2", "3", "4"}, {"a\xff", "x", "2", "3", "4"}, {"a\xff", "1", "x", "3", "4"}, {"a\xff", "1", "2", "x", "4"}, {"a\xff", "1", "2", "3", "x"}, {"a\xff", "12", "", "3", "4"}} {
		digest := Digest([]Row{r, b})
		if seen[digest] {
			t.Errorf("%q gives a digest seen before", r)
		}
		seen[digest] = true
	}
}

func TestParsePatch(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ text, paths, lines string }{
		"git":    {"diff --git a/a/x b/a/x\n--- a/a/x\n+++ b/a/x\n@@ -1,2 +1,2 @@\n same\n-old\n+new", "a/x", "a/x:old a/x:new"},
		"plain":  {"--- a/x.sql\r\n+++ b/x.sql\r\n@@ -0,0 +1 @@\r\n+new\r\n", "x.sql", "x.sql:new"},
		"rename": {"diff --git a/auth/k b/util/k\nsimilarity index 100%\nrename from auth/k\nrename to util/k\n", "auth/k util/k", ""},
		"prose":  {"# Plan\n\n---\n- one\n+ two\n", "", ""},
	} {
		var lines []string
		paths, ok := ParsePatch(tc.text, func(path, line string) bool { lines = append(lines, path+":"+line); return true })
		if ok != (tc.paths != "") || !slices.Equal(paths, strings.Fields(tc.paths)) || strings.Join(lines, " ") != tc.lines {
			t.Errorf("%s: %q, %q, %t", name, paths, lines, ok)
		}
	}
}
