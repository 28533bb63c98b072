package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counsel/counsel/engine"
	"github.com/counsel/counsel/engine/project"
)

// consultBench is a repository whose backend answers at once, and the id of a
// consult in its store.
type consultBench struct {
	*sandbox
	counsel, id string
	runs        int
}

// newConsultBench fills the store to at least that many events, through the engine.
func newConsultBench(b *testing.B, events int) *consultBench {
	b.Helper()
	s := &consultBench{sandbox: newSandbox(b), counsel: built(b, "cmd/counsel")}
	reply := "VERDICT: LGTM\n" + strings.Repeat("- [LOW] The retry loop has no jitter, so clients that fail together will return together.\n", 12) + "NEXT: Merge it.\n"
	s.write(filepath.Join(s.home, "reply"), reply)
	s.config(fmt.Sprintf("backend: instant\nbackends: {instant: {type: command, command: [cat, %q]}}", filepath.Join(s.home, "reply")))
	out, err := s.consult().Output()
	if err != nil {
		b.Fatal(err)
	}
	s.id = unmarshal[engine.Result](b, string(out)).ID

	// Filling from outside git spares two runs of git for each consult.
	filler := &sandbox{tb: b, dir: b.TempDir()}
	filler.write(".counsel/project-id", s.must("git", "rev-parse", "--short=20", "HEAD"))
	p, err := project.Open(b.Context(), project.Options{Dir: filler.dir, Env: []string{}, Store: filepath.Join(s.dir, ".git", "counsel", "store.db")})
	if err != nil {
		b.Fatal(err)
	}
	defer p.Close()
	for i := 0; 5*i < events; i++ {
		r, err := engine.New(p).Consult(b.Context(), engine.Request{Trigger: "tradeoff", Options: []string{"keep", fmt.Sprint(i)}, Question: "Which?"})
		if err == nil {
			_, err = engine.New(p).Answer(b.Context(), r.ID, engine.Answer{Reply: strings.NewReader(reply)})
		}
		if err != nil {
			b.Fatal(err)
		}
		if i == 0 {
			s.must(s.counsel, "show", r.ID) // The filler writes to the project that is measured.
		}
	}
	return s
}

// consult reviews a new version of a 4 KB file, so that every run makes a call.
func (s *consultBench) consult() *exec.Cmd {
	s.runs++
	s.write("plan.md", fmt.Sprintf("Version %d\n%s", s.runs, strings.Repeat("Retry a failed payment with backoff, for one hour at most.\n", 70)))
	return s.command(s.counsel, append(tradeoffArgs("change"), "--artifact", "plan.md")...)
}

func (s *consultBench) show() *exec.Cmd { return s.command(s.counsel, "show", s.id, "--json") }

func BenchmarkConsult(b *testing.B) {
	fresh := newConsultBench(b, 0)
	b.Run("show", func(b *testing.B) { againstEmpty(b, subject{command: fresh.show}) })
	b.Run("consult", func(b *testing.B) { againstEmpty(b, subject{command: fresh.consult}) })
}

func BenchmarkConsultAt100kEvents(b *testing.B) {
	fresh, full := newConsultBench(b, 0), newConsultBench(b, 100_000)
	b.Run("show", func(b *testing.B) {
		against(b, "x-fresh-store", subject{command: fresh.show}, subject{command: full.show})
	})
	b.Run("consult", func(b *testing.B) {
		against(b, "x-fresh-store", subject{command: fresh.consult}, subject{command: full.consult})
	})
}
