package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/ledger"
	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/engine/internal/signoff"
)

// Decision is the owner's word on an escalated consult.
type Decision struct {
	Approve bool
	Reason  string
}

// Resolve ends an escalation, and needs a trusted project. Approving the review of
// a gate's slice writes an override; rejected content stays rejected.
func (e *Engine) Resolve(ctx context.Context, id string, d Decision) (*Result, error) {
	if err := checkFields(field{"reason", d.Reason, true}); err != nil {
		return nil, err
	}
	c, err := e.act(ctx, id, func(c *consult.Consult) error {
		if err := e.w.RequireTrust("resolving a consult"); err != nil {
			return err
		}
		if c.State != machine.Escalated {
			return e.wrongState(c, "only an escalated one can be resolved")
		}
		r := consult.Resolution{Approved: d.Approve, By: e.w.Actor(), Reason: masked(d.Reason)}
		if d.Approve && c.Brief().Basis != nil {
			basis := e.currentBasis(ctx, c)
			// The record goes first: a key that may not override must leave the consult escalated.
			written, err := signoff.Override(e.w, *basis, signoff.Decision{Consult: c.ID(), By: r.By, Reason: r.Reason, Time: e.now(), Rounds: recordedRounds(c.Rounds)})
			if err != nil {
				return err
			}
			record, signature := signoff.ReadFiles(e.w, written.Path)
			r.Override, r.Record, r.Signature = written.Path, string(record), string(signature)
		}
		return e.fire(c, machine.Resolve, r)
	})
	if err != nil {
		return nil, err
	}
	return e.present(c), nil
}

// deliverOverride brings the owner's record to the caller's working tree. One that
// no longer opens the gate is a warning: the decision stands, and the gate is shut.
func (e *Engine) deliverOverride(d *consult.Resolution, basis *signoff.Basis, result *Result) {
	if d.Record == "" || basis == nil {
		return
	}
	if _, err := signoff.Put(e.w, *basis, []byte(d.Record), []byte(d.Signature)); err != nil {
		result.Signoff = ""
		result.warn("the owner's override was not written here: " + err.Error())
	}
}

// notifyTimeout bounds the on_escalate command.
const notifyTimeout = 30 * time.Second

// notify runs on_escalate for a consult that has just been escalated, or for one
// whose owner has still not been told. A failure is a warning: the escalation is
// on record either way.
func (e *Engine) notify(ctx context.Context, c *consult.Consult, result *Result, fresh bool) {
	config, err := e.w.Config()
	if err != nil || len(config.OnEscalate) == 0 {
		return
	}
	// Within the timeout, the process that escalated may still be at it.
	if !fresh && (c.Notified || e.now().Sub(c.EscalatedAt) < notifyTimeout) {
		return
	}
	remark := consult.Remark{Reason: "on_escalate ran"}
	if err := e.runNotifier(ctx, config.OnEscalate, result); err != nil {
		remark = consult.Remark{Code: "failed", Reason: masked("on_escalate failed: " + err.Error())}
		result.warn(remark.Reason)
	}
	if _, err := ledger.Update(ctx, e.w, c, func(c *consult.Consult) error { return e.fire(c, machine.Notify, remark) }); err != nil {
		result.warn("the run of on_escalate was not logged: " + err.Error())
	}
}

func (e *Engine) runNotifier(ctx context.Context, argv []string, result *Result) error {
	input, err := json.Marshal(result)
	if err != nil {
		return err
	}
	// A file, unlike a pipe, is not held open by a notifier's background children.
	stderr, err := os.CreateTemp("", "counsel-notify-")
	if err != nil {
		return err
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, e.w.Env().ExpandHome(argv[0]), argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = e.w.Root(), e.w.Env(), time.Second
	cmd.Stdin, cmd.Stderr = bytes.NewReader(append(input, '\n')), stderr
	if err := cmd.Run(); err != nil {
		said, _ := io.ReadAll(io.NewSectionReader(stderr, 0, 500))
		return fmt.Errorf("%w %s", err, said)
	}
	return nil
}
