package adoption

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func open(t *testing.T, records ...Record) *Store {
	t.Helper()
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), FileName))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	for _, r := range records {
		if err := s.Append(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func at(second int64) time.Time { return time.Unix(second, 0).UTC() }

func TestMergedStoresAgree(t *testing.T) {
	t.Parallel()
	a := open(t,
		Record{Time: at(3), Skill: "PDF", Event: Failure, Source: "local", Origin: Origin{"team", "acme/skills", "second"}},
		Record{Time: at(4), Skill: "pdf", Event: Success, Source: "external", Origin: Origin{"team", "other/skills", "foreign"}},
		Record{Time: at(5), Skill: "pdf", Event: Graduated, Source: "external"})
	b := open(t,
		Record{Time: at(1), Skill: "pdf", Event: Success, Source: "external"},
		Record{Time: at(2), Skill: "pdf", Event: Success, Source: "external", Origin: Origin{"team", "acme/skills", "first"}},
		Record{Time: at(2), Skill: "it's?", Event: Failure, Source: "local"})
	for _, step := range []struct {
		into, from *Store
		want       int
	}{{a, b, 3}, {a, b, 0}, {b, a, 3}} {
		if added, err := step.into.Import(t.Context(), step.from.Export(t.Context(), time.Time{})); err != nil || added != step.want {
			t.Fatalf("imported %d, %v; want %d", added, err, step.want)
		}
	}
	want := []Tally{
		{Skill: "it's?", Source: "local", Uses: 1, LastUsed: at(2)},
		{"pdf", "external", 4, 3, true, at(4), Origin{"team", "acme/skills", "second"}},
	}
	for _, s := range []*Store{a, b} {
		if got, err := s.Tallies(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
	if got, err := a.Tallies(t.Context(), "Pdf", "unused"); err != nil || !slices.Equal(got, want[1:]) {
		t.Errorf("by name: got %+v, %v", got, err)
	}
}

func TestImportRefusesAnUnknownEvent(t *testing.T) {
	t.Parallel()
	_, err := open(t).Import(t.Context(), func(yield func(Record, error) bool) {
		yield(Record{ID: "1", Time: at(1), Skill: "pdf", Event: "liked"}, nil)
	})
	if !errors.Is(err, ErrIncomplete) {
		t.Fatalf("got %v", err)
	}
}
