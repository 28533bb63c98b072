package skills_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/engine/skills"
)

// watched is a project, and what a watcher has said of it.
type watched struct {
	*testing.T
	dir  string
	env  []string
	said chan string
}

func newWatched(t *testing.T) *watched {
	t.Parallel()
	home := t.TempDir()
	return &watched{t, t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}, make(chan string, 100)}
}

func (w *watched) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *watched) path(rel string) string { return filepath.Join(w.dir, rel) }

// save writes a file as an editor does: under another name, which then replaces it.
func (w *watched) save(rel, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(rel)), 0o700))
	w.check(os.WriteFile(w.path(rel)+"~", []byte(text), 0o600))
	w.check(os.Rename(w.path(rel)+"~", w.path(rel)))
}

func (w *watched) skill(dir, description string) {
	w.Helper()
	w.save(dir+"/SKILL.md", "---\ndescription: "+description+"\n---\n")
}

func (w *watched) git(dir string, args ...string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "git", args...)
	cmd.Dir, cmd.Env = w.path(dir), w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (w *watched) commit(dir string) {
	w.git(dir, "add", "-A")
	w.git(dir, "commit", "-qm", "change")
}

func (w *watched) library() *skills.Library {
	p, err := project.Open(w.Context(), project.Options{Dir: w.dir, Env: w.env})
	w.check(err)
	w.Cleanup(func() { _ = p.Close() })
	return skills.New(p, skills.WithWarnings(func(message string) { w.said <- message }))
}

// start returns once the watcher is ready.
func (w *watched) start(opts skills.WatchOptions) (watcher *skills.Watcher, stop func()) {
	ready, done := make(chan struct{}), make(chan struct{})
	opts.OnReady = func(int) { close(ready) }
	opts.OnBehind = func(b skills.Behind) { w.said <- fmt.Sprint(b.Repository, " behind ", b.Upstream) }
	opts.OnChange = func(e skills.Event) {
		for sign, changes := range map[string][]skills.Change{"+": e.Added, "~": e.Updated, "-": e.Removed} {
			for _, c := range changes {
				w.said <- sign + c.ID
			}
		}
	}
	ctx, cancel := context.WithCancel(w.Context())
	watcher = w.library().Watch(opts)
	go func() {
		defer close(done)
		if err := watcher.Run(ctx); err != nil {
			w.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	w.Cleanup(stop)
	<-ready
	return watcher, stop
}

// expect takes the next things said, in any order.
func (w *watched) expect(want ...string) {
	w.Helper()
	var got []string
	for range want {
		select {
		case said := <-w.said:
			got = append(got, said)
		case <-time.After(20 * time.Second):
			w.Fatalf("got only %q of %q", got, want)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.Fatalf("got %q, want %q", got, want)
	}
}

func quickly() skills.WatchOptions {
	return skills.WatchOptions{Debounce: 30 * time.Millisecond, NoPoll: true}
}

func TestWatchFollowsEditsAndRoots(t *testing.T) {
	w := newWatched(t)
	w.start(quickly())
	w.skill(".claude/skills/a", "First.")
	w.expect("+a")
	for i := range 2 {
		w.skill(".claude/skills/a", fmt.Sprint("Edit ", i))
		w.expect("~a")
	}
	w.save(".claude/skills/a/graph-metadata.json", `{"schema_version": 1}`)
	w.expect("~a")

	// Neither a touch nor the same content is a change: the next thing said is the new skill.
	w.check(os.Chtimes(w.path(".claude/skills/a/SKILL.md"), time.Time{}, time.Now().Add(time.Hour)))
	w.skill(".claude/skills/a", "Edit 1")
	w.skill(".agents/skills/deep/er/b", "In a new root.")
	w.expect("+b")

	w.check(os.RemoveAll(w.path(".agents")))
	w.expect("-b")
	w.skill(".agents/skills/b", "Back again.")
	w.expect("+b")

	// Moving a folder above the root makes no event inside it.
	w.check(os.Rename(w.path(".claude"), w.path("elsewhere")))
	w.expect("-a")
	w.skill(".claude/skills/a", "Another of that name.")
	w.expect("+a")
	w.skill(".claude/skills/a", "Edited in its new folder.")
	w.expect("~a")
}

func TestWatchFollowsLinks(t *testing.T) {
	w := newWatched(t)
	w.skill("store/a", "A folder.")
	w.skill("store/b", "A file.")
	w.check(os.MkdirAll(w.path(".claude/skills/b"), 0o700))
	if err := os.Symlink(w.path("store/a"), w.path(".claude/skills/a")); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
	w.check(os.Symlink(w.path("store/b/SKILL.md"), w.path(".claude/skills/b/SKILL.md")))
	w.start(quickly())
	w.expect("+a", "+b")
	for _, id := range []string{"a", "b"} {
		w.skill("store/"+id, "Edited.")
		w.expect("~" + id)
	}
}

func TestWatchSurvivesCheckout(t *testing.T) {
	w := newWatched(t)
	w.git(".", "init", "-qb", "main")
	w.skill(".claude/skills/both", "Old.")
	w.skill(".claude/skills/old", "Old.")
	w.commit(".")
	w.git(".", "switch", "-qc", "next")
	w.check(os.RemoveAll(w.path(".claude/skills/old")))
	w.skill(".claude/skills/both", "New.")
	w.skill(".claude/skills/new", "New.")
	w.commit(".")

	w.start(skills.WatchOptions{NoPoll: true})
	w.expect("+both", "+new")
	w.git(".", "checkout", "-q", "main")
	w.expect("~both", "+old", "-new")
	w.skill(".claude/skills/old", "Edited.")
	w.expect("~old")
}

func TestWatchReportsWhatItMissed(t *testing.T) {
	w := newWatched(t)
	for _, id := range []string{"kept", "edited", "removed"} {
		w.skill(".claude/skills/"+id, "Old.")
	}
	_, stop := w.start(quickly())
	w.expect("+kept", "+edited", "+removed")
	stop()

	w.skill(".claude/skills/edited", "New.")
	w.skill(".claude/skills/added", "New.")
	w.check(os.RemoveAll(w.path(".claude/skills/removed")))
	_, err := w.library().Route(t.Context(), "a route, which updates the index")
	w.check(err)
	_, stop = w.start(quickly())
	w.expect("+added", "~edited", "-removed")
	stop()
	if w.start(quickly()); len(w.said) > 0 {
		t.Errorf("said again: %s", <-w.said)
	}
}

func TestPollAlone(t *testing.T) {
	w := newWatched(t)
	w.skill(".claude/skills/a", "Old.")
	w.start(skills.WatchOptions{NoEvents: true, Poll: 20 * time.Millisecond})
	w.expect("+a")
	w.skill(".claude/skills/a", "New.")
	w.expect("~a")
}

func TestSyncSkipsTheDebounce(t *testing.T) {
	w := newWatched(t)
	watcher, _ := w.start(skills.WatchOptions{Debounce: time.Hour})
	w.skill(".claude/skills/a", "New.")
	if w.check(watcher.Sync(t.Context())); len(w.said) != 1 {
		t.Errorf("%d changes after Sync", len(w.said))
	}
}

func TestGitCheckNeverPulls(t *testing.T) {
	w := newWatched(t)
	w.skill("remote/a", "Old.")
	w.git("remote", "init", "-qb", "main")
	w.commit("remote")
	w.git(".", "clone", "-q", "remote", ".claude/skills/behind")
	w.skill("remote/a", "New.")
	w.commit("remote")
	w.git(".", "clone", "-q", "remote", ".claude/skills/ahead")
	w.skill(".claude/skills/ahead/b", "Not pushed.")
	w.commit(".claude/skills/ahead")
	w.check(os.Rename(w.path(".claude/skills/ahead/a"), w.path(".claude/skills/ahead/c")))

	refs := w.git(".claude/skills/behind", "show-ref", "--head")
	w.start(skills.WatchOptions{GitCheck: time.Hour})
	w.expect("+a", "+b", "+c", ".claude/skills/behind behind origin/main")
	if now := w.git(".claude/skills/behind", "show-ref", "--head"); now != refs {
		t.Errorf("the refs were\n%sand are\n%s", refs, now)
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	const id = "end\"]; click n0 <b>\nx"
	diagram := skills.Graph{Nodes: []skills.Node{{ID: id}}}.Mermaid()
	if want := "flowchart LR\n  n0[\"end#34;#93;#59; click n0 #60;b#62;#10;x\"]\n"; diagram != want {
		t.Errorf("got %q", diagram)
	}
	if brief := (skills.Recommendation{Skills: []skills.Recommended{{Skill: id}}}).Brief(); strings.Contains(brief, "\n") || !strings.Contains(brief, "use '") {
		t.Errorf("got %q", brief)
	}
}

func TestEventSpellsHashesBothWays(t *testing.T) {
	t.Parallel()
	got, err := json.Marshal(skills.Event{Added: []skills.Change{}, Removed: []skills.Change{}, Updated: []skills.Change{{ID: "a", Path: "p", OldHash: "1", NewHash: "2"}}})
	const want = `{"added":[],"removed":[],"timestamp":"0001-01-01T00:00:00Z",` +
		`"updated":[{"id":"a","path":"p","old_hash":"1","new_hash":"2","oldHash":"1","newHash":"2"}]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
