package suggest_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/engine/skills/suggest"
)

// shelf is a caller's own provider, with one skill.
type shelf struct {
	files  map[string][]byte
	before func()
}

func (s shelf) Search(context.Context, []string, int) ([]suggest.Listing, error) {
	if s.before != nil {
		s.before()
	}
	return []suggest.Listing{{Name: "refunds"}}, nil
}

func (s shelf) Fetch(context.Context, suggest.Listing) (suggest.Bundle, error) {
	return suggest.Bundle{Files: s.files}, nil
}

var skillText = []byte("---\nname: refunds\ndescription: Handle refunds.\n---\n")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open makes a project in top/project, with its home in top/home.
func open(t *testing.T, options ...suggest.Option) (s *suggest.Suggester, top string) {
	t.Helper()
	top = t.TempDir()
	must(t, os.MkdirAll(filepath.Join(top, "project", ".counsel"), 0o700))
	p, err := project.Open(t.Context(), project.Options{Dir: filepath.Join(top, "project"), Env: []string{"HOME=" + filepath.Join(top, "home")}, Trusted: true})
	must(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return suggest.New(p, options...), top
}

// proven has a skill that is ready to graduate.
func proven(t *testing.T, files map[string][]byte) (s *suggest.Suggester, top string) {
	t.Helper()
	s, top = open(t, suggest.WithProvider("mine", shelf{files: files}))
	for range 5 {
		_, err := s.Record(t.Context(), suggest.Use{Skill: "refunds", Source: suggest.External, Success: true})
		must(t, err)
	}
	return s, top
}

// filesIn lists all but counsel's own state.
func filesIn(t *testing.T, top string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "project/.counsel/state/") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestAProviderThatHangsOrPanicsCostsAWarning(t *testing.T) {
	t.Parallel()
	var warnings []string
	s, _ := open(t, suggest.WithWarnings(func(message string) { warnings = append(warnings, message) }),
		suggest.WithProvider("deaf", shelf{before: func() { <-t.Context().Done() }}),
		suggest.WithProvider("faulty", shelf{before: func() { panic("boom") }}),
		suggest.WithProvider("sound", shelf{}))
	found, err := s.Suggest(t.Context(), suggest.Request{Intent: "refunds"})
	must(t, err)
	if len(found) != 1 || found[0].Catalogue.Name != "sound" {
		t.Errorf("got %+v", found)
	}
	if want := []string{"catalogue deaf was left out: no answer within 3s", "catalogue faulty was left out: the provider panicked: boom"}; !slices.Equal(warnings, want) {
		t.Errorf("warned %q", warnings)
	}
}

func TestAnUnfitSkillLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	cases := map[string]map[string][]byte{
		"no SKILL.md":       {"README.md": skillText},
		"a binary SKILL.md": {"SKILL.md": {0, 1}},
		"too large":         {"SKILL.md": skillText, "big": make([]byte, 20<<20)},
		"file and folder":   {"SKILL.md": skillText, "a": nil, "a/b": nil},
	}
	for _, name := range []string{"../next/SKILL.md", "../../../../out", "a/../../out", "/out", `..\out`, "c:out", ".git/config", "a/.GIT./config", "", ".", "a\nb"} {
		cases[name] = map[string][]byte{"SKILL.md": skillText, name: []byte("x")}
	}
	for name, files := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, top := proven(t, files)
			_, err := s.Graduate(t.Context(), "refunds", suggest.GraduateOptions{})
			if err == nil || fault.From(err).Code != "bad_skill" && fault.From(err).Code != "install_failed" {
				t.Fatalf("got %v", err)
			}
			if left := filesIn(t, top); len(left) > 0 {
				t.Errorf("left %q", left)
			}
			if ready, err := s.Candidates(t.Context()); len(ready) != 1 {
				t.Errorf("candidates: %v, %v", ready, err)
			}
		})
	}
}

func TestGraduationTakesNobodysPlace(t *testing.T) {
	t.Parallel()
	for file, code := range map[string]string{
		"home/.claude/skills/refunds/SKILL.md":     "skill_exists",
		"project/.claude/skills/refunds/notes.txt": "skill_exists",
		"project/.claude/skills":                   "install_failed",
	} {
		s, top := proven(t, map[string][]byte{"SKILL.md": skillText})
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, file)), 0o700))
		if code == "skill_exists" {
			must(t, os.WriteFile(filepath.Join(top, file), skillText, 0o600))
		} else if err := os.Symlink(top, filepath.Join(top, file)); err != nil {
			continue // This system has no links.
		}
		_, err := s.Graduate(t.Context(), "refunds", suggest.GraduateOptions{})
		if left := filesIn(t, top); err == nil || fault.From(err).Code != code || !slices.Equal(left, []string{file}) {
			t.Errorf("with %s: got %v, and files %q", file, err, left)
		}
	}
}

func TestRacesLoseNoUseAndInstallOnce(t *testing.T) {
	t.Parallel()
	s, top := proven(t, map[string][]byte{"SKILL.md": skillText})
	var installs atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := s.Record(t.Context(), suggest.Use{Skill: "refunds", Source: suggest.External, Success: true}); err != nil {
				t.Error(err)
			}
			if _, err := s.Graduate(t.Context(), "refunds", suggest.GraduateOptions{}); err == nil {
				installs.Add(1)
			} else if fault.From(err).Code != "skill_exists" {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	all, err := s.Adoptions(t.Context())
	must(t, err)
	if files := filesIn(t, top); installs.Load() != 1 || len(files) != 2 || all[0].Uses != 13 || !all[0].Graduated {
		t.Errorf("%d installs, files %q, %+v", installs.Load(), files, all)
	}
}

func TestASkillAlreadyInUseIsOnlyMarked(t *testing.T) {
	t.Parallel()
	s, top := open(t)
	must(t, os.MkdirAll(filepath.Join(top, "home/.claude/skills/refunds"), 0o700))
	must(t, os.WriteFile(filepath.Join(top, "home/.claude/skills/refunds/SKILL.md"), skillText, 0o600))
	for range 5 {
		for _, name := range []string{"refunds", "tax-domain"} {
			_, err := s.Record(t.Context(), suggest.Use{Skill: name, Source: suggest.MentalHint, Success: true})
			must(t, err)
		}
	}
	if done, err := s.Graduate(t.Context(), "refunds", suggest.GraduateOptions{}); err != nil || done.Provenance != nil || len(filesIn(t, top)) != 1 {
		t.Errorf("got %+v, %v", done, err)
	}
	if _, err := s.Graduate(t.Context(), "tax-domain", suggest.GraduateOptions{}); err == nil || fault.From(err).Code != "nothing_to_install" {
		t.Errorf("a gap: got %v", err)
	}
}
