package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counsel/counsel/triggers/streak"
)

func TestMainCommand(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		`go test -run TestA ./pkg/a`:                     "command|go test||./pkg/a|",
		`cd api && CGO=0 go test ./... 2>&1 | tail -20`:  "command|go test|api|./...|",
		`(cd a && make lint); timeout 60s npx jest b`:    "command|jest||b|",
		`bash -lc 'cd "my dir"; python3 -m pytest t.py'`: "command|pytest|my dir|t.py|",
		`uv run --with x pytest`:                         "command|pytest|||",
		`make -C db -j4 test`:                            "command|make test|db||",
		`go test | tee out.log`:                          "command|go test|||",
		`if true; then cargo +nightly build; fi`:         "command|cargo build|||",
		`echo FAIL; exit 3`:                              "command|echo|||",
		`kubectl --token hunter get pods`:                "command|kubectl||hunter get pods|",
		`login hunter`:                                   "command|login||hunter|",
		`$TOOL run`:                                      "other||||",
		`grep -rn -A 3 "func Parse\(" src | head`:        `search|grep||src|func Parse\(`,
		`git grep -e a_b -e aB`:                          "search|git grep|||a_b|aB",
		`rg "$NAME" src`:                                 "search|rg|||",
		`grep -f names.txt src`:                          "search|grep|||",
		`env -C api go test`:                             "command|go test|||",
		`ls | grep x`:                                    "read|ls|||",
		`sed -i 's/a/b/' a.go`:                           "edit|sed||a.go|",
		"cat > a.go <<'E'\ngit push\nE":                  "edit|cat||a.go|",
		`git add -A && git commit -m "git push"`:         "commit|git commit|||",
		`go doc fmt`:                                     "other|go doc|||",
		`counsel consult --trigger 2 --question "Why?"`:  "other|counsel consult|||",
		`go vet ./a; echo "unclosed`:                     "command|go vet||./a|",
		``:                                               "other||||",
		strings.Repeat("(", 1<<20):                       "other||||",
	} {
		c := Parse(line).Main()
		if got := fmt.Sprintf("%s|%s|%s|%s|%s", c.Kind, c.Program, c.Dir, strings.Join(c.Operands, " "), c.Pattern); got != want {
			t.Errorf("%.60s: got %s, want %s", line, got, want)
		}
	}
}

func TestOutcome(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		line   string
		status int
		output string
		want   streak.Outcome
	}{
		{"go test", 1, "", streak.Failure},
		{"go test", 0, "FAIL is only a word here", streak.Success},
		{"go test", NoStatus, "FAIL", streak.Unknown},
		{"go test &", 0, "", streak.Unknown},
		{"go test | tail", 0, "--- FAIL: TestA\n", streak.Failure},
		{"go test | tail", 0, "ok\n", streak.Success},
		{"go test | grep FAIL", 1, "", streak.Success},
		{"pytest || true", 0, "== 10 failed, 3 passed ==", streak.Failure},
		{"cargo test | tail", 0, "test result: ok. 3 passed; 0 failed", streak.Success},
		{"rg x", 1, "", streak.Miss},
		{"rg x", 2, "bad pattern", streak.Failure},
		{"grep -q x a", 0, "", streak.Success},
		{"rg x | head", 0, "", streak.Miss},
		{"rg x | head", 0, "a.go:x", streak.Success},
		{"rg x", NoStatus, "", streak.Miss},
		{"rg x || echo none", 0, "none", streak.Unknown},
	} {
		if got := Parse(c.line).Outcome(c.status, c.output); got != c.want {
			t.Errorf("%s, status %d, output %q: got %s, want %s", c.line, c.status, c.output, got, c.want)
		}
	}
}

func TestPushes(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"git push": "HEAD", "git commit -m x && git push -u origin HEAD": "HEAD", "/usr/bin/git -C a -c x=y --no-pager push": "HEAD", "sh -c 'git push'": "HEAD",
		"git push -o ci.skip origin a +b:c :d": "a b", `git push "$REMOTE" a`: "a", `git push origin "$BRANCH"`: "HEAD", "git push --tags origin a": "a",
		"git push origin --delete a": "", "git push origin :a": "", "git push --dry-run": "", "git push --tags": "",
		"echo git push": "", `git commit -m "git push"`: "", "git stash push": "", "docker push x": "",
	} {
		var got []string
		for _, c := range Parse(line) {
			got = append(got, c.Pushes...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// FuzzParse checks that what may be stored as a program is at most two plain words.
func FuzzParse(f *testing.F) {
	for _, line := range []string{`cd a && A=1 timeout 5 go test ./b/... 2>&1 | tail`, `rg -e "x\b" c`, "sh -c 'cat >d <<E\nE'", `if a; then time sed -i s e*; fi &`, `uv run python -m x`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := Parse(text)
		line.Outcome(0, text)
		for _, c := range line {
			if name, sub, _ := strings.Cut(c.Program, " "); len(c.Program) > 65 || strings.ContainsAny(name+sub, " \n=/\"'$") {
				t.Errorf("program %q", c.Program)
			}
			streak.Symbol(c.Pattern)
		}
	})
}
