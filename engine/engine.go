// Package engine runs consults: it admits one only on a canonical trigger, bounds
// it by tokens and three rounds, and logs every transition.
//
// Open a project with package project, pass it to [New], and call
// [Engine.Consult]. A verdict, a rejection, an outage and an escalation are all a
// [Result]; an error, usually a *fault.Error, means that the request could not be
// handled at all.
//
// This package and its sub-packages are the Go API that counsel offers: a program
// written against one release builds and works with every later one. Structs may
// gain fields, so name the fields in a literal.
package engine

import (
	"context"
	"time"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/ledger"
	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/engine/project"
)

// Engine runs one project's consults. It is safe for concurrent use, also beside
// other processes on the same store.
type Engine struct {
	w   *workspace.Workspace
	now func() time.Time
}

// New returns the engine of a project, which must stay open while it is used.
func New(p *project.Project) *Engine {
	return &Engine{w: (*workspace.Workspace)(p), now: time.Now}
}

// Diagram draws the state machine in Mermaid, from its own definition.
func Diagram() (string, error) { return machine.Diagram() }

// Show returns a consult as it stands. An id may be shortened to its first four
// or more characters, here and in every other method.
func (e *Engine) Show(ctx context.Context, id string) (*Result, error) {
	c, err := e.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.present(c), nil
}

// Wait is Show, once no backend is being called for the consult. It does not
// wait for an inbox.
func (e *Engine) Wait(ctx context.Context, id string) (*Result, error) {
	c, err := e.await(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.present(c), nil
}

func (e *Engine) await(ctx context.Context, id string) (*consult.Consult, error) {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		c, err := ledger.Load(ctx, e.w, id)
		if err == nil {
			c, err = e.recover(ctx, c)
		}
		if err != nil || !c.Running() {
			return c, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fault.New(fault.Unavailable, "cancelled", "stopped waiting for consult %s: %w", c.ID(), ctx.Err()).
				WithHint("the call goes on in another process; `counsel show %s` has its result", c.ID())
		}
	}
}

// load reads a consult, and settles a call whose process has died.
func (e *Engine) load(ctx context.Context, id string) (*consult.Consult, error) {
	c, err := ledger.Load(ctx, e.w, id)
	if err != nil {
		return nil, err
	}
	if c, err := e.recover(ctx, c); err == nil {
		return c, nil
	}
	// A store that cannot be written can still be read.
	return ledger.Load(ctx, e.w, id)
}

func (e *Engine) stamp() consult.Stamp { return consult.Stamp{Actor: e.w.Actor(), Time: e.now()} }

// fire applies one event to c, now and as the caller.
func (e *Engine) fire(c *consult.Consult, event machine.Event, data any) error {
	return c.Fire(e.stamp(), consult.Step{Event: event, Data: data})
}

// act is ledger.Update for a request on one consult. If decide returns a
// *fault.Error, that is a refusal, and is logged.
func (e *Engine) act(ctx context.Context, id string, decide func(*consult.Consult) error) (*consult.Consult, error) {
	c, err := e.load(ctx, id)
	if err != nil {
		return nil, err
	}
	var refusal *fault.Error
	c, err = ledger.Update(ctx, e.w, c, func(c *consult.Consult) error {
		err := decide(c)
		if refusal = asFault(err); refusal == nil {
			return err
		}
		return e.fire(c, machine.Refuse, consult.Remark{Code: refusal.Code, Reason: masked(refusal.Message)})
	})
	if err == nil && refusal != nil {
		return nil, refusal
	}
	return c, err
}

// refuseInsideAdvisor stops an advisor from consulting in its turn.
func (e *Engine) refuseInsideAdvisor() error {
	if !e.w.Env().IsOn("COUNSEL_ADVISOR") {
		return nil
	}
	return fault.New(fault.Input, "inside_advisor", "an advisor cannot use counsel (COUNSEL_ADVISOR is set)").
		WithHint("answer from the handoff alone")
}
