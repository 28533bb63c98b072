package activity

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

var start = time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)

func open(tb testing.TB) *Store {
	tb.Helper()
	s, err := Open(tb.Context(), filepath.Join(tb.TempDir(), FileName))
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func collect(t *testing.T, events iter.Seq2[Event, error]) (list []Event) {
	t.Helper()
	for e, err := range events {
		must(t, err)
		list = append(list, e)
	}
	return list
}

// interleaved yields n events, a second apart, from runs that take turns.
func interleaved(n, runs int) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for i := range n {
			e := Event{
				ID: fmt.Sprintf("%036d", i), Time: start.Add(time.Duration(i) * time.Second), Run: fmt.Sprint("run-", i%runs),
				Host: "claude", Kind: "command", Tool: "Bash", Program: "go test", Outcome: "failure", Module: "pkg", Paths: []string{"pkg/a'?.go", "b\n.go"},
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

func TestImportIsIdempotentAndExportGivesItBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, step := range []struct{ offered, added int }{{1200, 1200}, {1200, 0}, {1500, 300}} {
		added, err := s.Import(t.Context(), interleaved(step.offered, 3))
		if added != step.added || err != nil {
			t.Fatalf("import of %d added %d, %v; want %d", step.offered, added, err, step.added)
		}
	}
	if got := collect(t, s.Export(t.Context(), time.Time{})); !reflect.DeepEqual(got, collect(t, interleaved(1500, 3))) {
		t.Errorf("export differs from import; it starts with %+v", got[0])
	}
	_, err := s.Import(t.Context(), func(yield func(Event, error) bool) { yield(Event{Time: start}, nil) })
	if !errors.Is(err, ErrIncomplete) {
		t.Errorf("import without an id: %v", err)
	}
}

func TestByRunKeepsEachRunTogether(t *testing.T) {
	t.Parallel()
	s := open(t)
	_, err := s.Import(t.Context(), interleaved(6, 2))
	must(t, err)
	var got []int
	for _, e := range collect(t, s.ByRun(t.Context(), start.Add(time.Second))) {
		got = append(got, int(e.Time.Sub(start).Seconds()))
	}
	if want := []int{2, 4, 1, 3, 5}; !reflect.DeepEqual(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}

func TestExpireKeepsNinetyDays(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	old := Streak{Name: "n", Subject: "s?", Count: 2, Files: []string{"a"}, Planned: true, Since: start, Last: start}
	must(t, s.Update(ctx, func(tx Tx) error {
		return errors.Join(tx.SaveStreak(ctx, "tree", old), tx.Append(ctx, &Event{Time: start}), tx.Append(ctx, &Event{Time: start.Add(time.Hour), Tool: "nul\x00\xff"}))
	}))
	if got, err := s.Streaks(ctx, "tree", start); err != nil || !reflect.DeepEqual(got, []Streak{old}) {
		t.Errorf("streaks: %+v, %v", got, err)
	}
	for _, want := range []bool{true, false} {
		if first, err := s.Tell(ctx, "run", "topic", start); first != want || err != nil {
			t.Errorf("Tell = %t, %v; want %t", first, err, want)
		}
	}
	must(t, s.Update(ctx, func(tx Tx) error { return tx.Expire(ctx, start.Add(90*24*time.Hour+time.Minute)) }))
	if got := collect(t, s.Export(ctx, time.Time{})); len(got) != 1 || got[0].Tool != "nul\uFFFD\uFFFD" {
		t.Errorf("kept %+v", got)
	}
	if got, err := s.Streaks(ctx, "tree", time.Time{}); len(got) != 0 || err != nil {
		t.Errorf("kept streaks %+v, %v", got, err)
	}
	if first, err := s.Tell(ctx, "run", "topic", start); !first || err != nil {
		t.Errorf("the notice was kept (%v)", err)
	}
}

func BenchmarkByRunMillion(b *testing.B) {
	s := open(b)
	_, err := s.Import(b.Context(), interleaved(1_000_000, 5000))
	must(b, err)
	for b.Loop() {
		for _, err := range s.ByRun(b.Context(), time.Time{}) {
			must(b, err)
		}
	}
}
