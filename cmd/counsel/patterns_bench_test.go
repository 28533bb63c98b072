package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/counsel/counsel/ssot/activity"
)

// busyProject has that many events, in runs of a hundred of which four go on at a time. The calls are random, but for a
// workflow in every tenth run.
func busyProject(b *testing.B, counsel string, events int) subject {
	b.Helper()
	s := newSandbox(b)
	store, err := activity.Open(b.Context(), filepath.Join(s.dir, ".git", "counsel", activity.FileName))
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	command := func(program string) activity.Event {
		return activity.Event{Kind: "command", Program: program, Module: "."}
	}
	file := func(kind, path string) activity.Event {
		return activity.Event{Kind: kind, Module: filepath.Dir(path), Paths: []string{path}}
	}
	calls := []activity.Event{
		file("edit", "db/migrations/1.sql"), command("make migrate"), file("edit", "billing/tax.go"), command("go test"), file("read", "billing/tax.go"),
		file("search", "billing"), file("edit", "billing/tax_test.go"), file("edit", "docs/tax.md"), command("go build"), command("go vet"), command("git diff"), command("git status"),
	}
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().Add(-30*24*time.Hour)
	_, err = store.Import(b.Context(), func(yield func(activity.Event, error) bool) {
		for i := range events {
			run, step, e := i/400*4+i%4, i%400/4, calls[random.IntN(len(calls))]
			if run%10 == 0 && step < 4 {
				e = calls[step]
			}
			e.ID, e.Time, e.Host, e.Tool, e.Outcome = fmt.Sprintf("%036d", i), start.Add(time.Duration(i)*time.Second), "claude", "Bash", "success"
			e.Run = fmt.Sprintf("%036x", uint64(run)*0x9e3779b97f4a7c15) // Hosts' ids come in no order.
			if !yield(e, nil) {
				return
			}
		}
	})
	if err != nil {
		b.Fatal(err)
	}
	var found []struct{ Steps []string }
	out := s.must(counsel, "patterns", "--json")
	if json.Unmarshal([]byte(out), &found) != nil || len(found) == 0 || !slices.Equal(found[0].Steps, []string{"edit migration", "make migrate", "edit Go code", "go test"}) {
		b.Fatalf("among %d events, found %s", events, out)
	}
	return subject{command: func() *exec.Cmd { return s.command(counsel, "patterns", "--json") }}
}

// BenchmarkPatterns mines a million events. The goals are 12 times the time for 100,000, and 300 MB.
func BenchmarkPatterns(b *testing.B) {
	counsel := built(b, "cmd/counsel")
	against(b, "x-100k", busyProject(b, counsel, 100_000), busyProject(b, counsel, 1_000_000))
}
