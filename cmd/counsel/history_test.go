package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/counsel/counsel/engine/history"
	"github.com/counsel/counsel/ssot"
	"github.com/counsel/counsel/testdata/pgtest"
)

func init() {
	commands["picks"] = picksCommand
	commands["newstore"] = newstoreCommand
	commands["tamper"] = tamperCommand
}

// picks IDS ARG... checks which consults `counsel history ARG...` lists.
func picksCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("counsel", append([]string{"history", "--json"}, args[1:]...)...))
	var consults []history.Consult
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &consults))
	var ids []string
	for _, c := range consults {
		ids = append(ids, c.ID)
	}
	if got := strings.Join(ids, ","); got != args[0] {
		ts.Fatalf("listed %q, want %q", got, args[0])
	}
}

// newstore NAME sets a variable to an empty store of the kind under test.
func newstoreCommand(ts *testscript.TestScript, _ bool, args []string) {
	location, err := newStore(context.Background(), ts.Getenv("WORK"))
	ts.Check(err)
	ts.Setenv(args[0], location)
}

func newStore(ctx context.Context, dir string) (string, error) {
	if pgtest.Enabled() {
		return pgtest.NewSchema(ctx)
	}
	return filepath.Join(dir, ssot.NewID()+".db"), nil
}

// tamper SQL changes $COUNSEL_STORE behind counsel's back.
func tamperCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(pgtest.Tamper(context.Background(), ts.Getenv("COUNSEL_STORE"), args[0]))
}

// readStreams returns all of a store.
func readStreams(tb testing.TB, location string) (all []ssot.History) {
	tb.Helper()
	store, err := ssot.Open(tb.Context(), location)
	if err != nil {
		tb.Fatal(err)
	}
	defer store.Close()
	if _, err := store.Audit(tb.Context(), func(h ssot.History) { all = append(all, h) }); err != nil {
		tb.Fatal(err)
	}
	return all
}

// restaged is a stream as if it had been written under another id, from another time on.
func restaged(h ssot.History, id string, start ssot.Micros) ssot.Write {
	w := ssot.Write{Stream: ssot.Stream{ID: id, Kind: h.Stream.Kind, Summary: h.Stream.Summary}, Claims: h.Claims}
	for _, e := range h.Events {
		e.Time += start - h.Stream.CreatedAt
		w.Events = append(w.Events, e)
	}
	return w
}

// useNewStore points the sandbox at an empty store of the kind under test.
func (s *sandbox) useNewStore() string {
	location, err := newStore(s.tb.Context(), s.home)
	if err != nil {
		s.tb.Fatal(err)
	}
	s.env = append(s.env, "COUNSEL_STORE="+location)
	return location
}
