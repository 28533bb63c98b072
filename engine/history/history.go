// Package history reads what counsel has put on record, and checks that the
// record is whole.
package history

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/counsel/counsel/engine/internal/ledger"
	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/ssot"
)

// History is one project's record. Reading it creates no store.
type History struct {
	w *workspace.Workspace
}

// New returns the history of a project, which must stay open while it is used.
func New(p *project.Project) *History { return &History{w: (*workspace.Workspace)(p)} }

// Event is one entry of the log.
type Event struct {
	// Seq counts the project's events in this store, from 1.
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
	// Consult is the id of the consult, or of the task or record, that it belongs to.
	Consult string `json:"consult"`
	Event   string `json:"event"`
	From    string `json:"from"`
	To      string `json:"to"`
	Round   int    `json:"round"`
	// Actor is who the caller's environment said they were.
	Actor string `json:"actor"`
	// Data is an object whose keys depend on the event.
	Data json.RawMessage `json:"data"`
	// Hash covers the event and the one before it in its consult.
	Hash string `json:"hash"`
}

func newEvent(e ssot.Event) Event {
	return Event{
		Seq: e.Seq, Time: e.Time.Time(), Consult: e.Stream, Event: e.Name, From: e.From, To: e.To,
		Round: e.Round, Actor: e.Actor, Data: json.RawMessage(e.Data), Hash: e.Hash,
	}
}

// Log yields the events of one consult, or of the whole project if id is empty,
// oldest first. An error ends the sequence.
func (h *History) Log(ctx context.Context, id string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		events, err := h.events(ctx, id)
		if err != nil {
			yield(Event{}, err)
			return
		}
		for e, err := range events {
			if !yield(newEvent(e), h.w.StoreFault(err)) {
				return
			}
		}
	}
}

func (h *History) events(ctx context.Context, id string) (iter.Seq2[ssot.Event, error], error) {
	var own []ssot.Event
	has, err := h.w.HasStore()
	switch {
	case err != nil:
	case id != "":
		_, own, err = ledger.Read(ctx, h.w, id)
	case has:
		log, err := h.w.Log(ctx)
		if err != nil {
			return nil, err
		}
		return log.Events(ctx, 0), nil
	}
	return func(yield func(ssot.Event, error) bool) {
		for _, e := range own {
			if !yield(e, nil) {
				return
			}
		}
	}, err
}
