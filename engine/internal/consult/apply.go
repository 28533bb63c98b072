package consult

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/ssot"
)

// Stamp is who causes an event, and when.
type Stamp struct {
	Actor string
	Time  time.Time
}

// Step is an event with its data, one of the types in payload.go.
type Step struct {
	Event machine.Event
	Data  any
}

// Fire applies events and keeps them for saving. It is the only way to change a
// consult, and goes through the same code as Fold, so a transition cannot go
// unlogged. After an error the consult must not be saved.
func (c *Consult) Fire(at Stamp, steps ...Step) error {
	for _, step := range steps {
		var data strings.Builder
		enc := json.NewEncoder(&data)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(step.Data); err != nil {
			return err
		}
		e := ssot.Event{Time: ssot.At(at.Time), Actor: at.Actor, Name: string(step.Event), From: string(c.State), Data: strings.TrimSpace(data.String())}
		if err := c.apply(e); err != nil {
			return fmt.Errorf("consult %s: %w", c.ID(), err)
		}
		e.To, e.Round = string(c.State), c.round()
		c.unsaved = append(c.unsaved, e)
	}
	return nil
}

// Unsaved returns what has been fired since the consult was read or saved.
func (c *Consult) Unsaved() (w ssot.Write, ok bool) {
	w = ssot.Write{Stream: c.Head, Events: c.unsaved, Claims: c.Claims()}
	w.Stream.Summary = c.Summary()
	return w, len(c.unsaved) > 0
}

// Saved takes note that the store now holds everything, up to head.
func (c *Consult) Saved(head ssot.Stream) { c.Head, c.unsaved = head, nil }

// Fold replays a stream. A log that the machine could not have written is
// ssot.ErrDamaged.
func Fold(head ssot.Stream, events []ssot.Event) (*Consult, error) {
	c := &Consult{Head: head}
	for _, e := range events {
		from := c.State
		err := c.apply(e)
		if err == nil && (e.From != string(from) || e.To != string(c.State) || e.Round != c.round()) {
			err = fmt.Errorf("it says %q to %q in round %d, but replays as %q to %q in round %d", e.From, e.To, e.Round, from, c.State, c.round())
		}
		if err != nil {
			return nil, fmt.Errorf("%w: event %d of %s: %w", ssot.ErrDamaged, e.N, head.ID, err)
		}
	}
	if c.State == "" {
		return nil, fmt.Errorf("%w: %s has no events", ssot.ErrDamaged, head.ID)
	}
	return c, nil
}

func (c *Consult) apply(e ssot.Event) error {
	event := machine.Event(e.Name)
	to, err := machine.Step(c.State, event)
	if err != nil {
		return err
	}
	switch event {
	case machine.Request, machine.Link:
		err = with(e, func(ask Ask) error { c.Asks = append(c.Asks, ask); return nil })
	case machine.Validate:
		c.Pending = &Round{N: 1, Ask: c.Asks[0], Requester: e.Actor}
	case machine.Dispute, machine.Resubmit:
		err = with(e, func(ask Ask) error { return c.ask(ask, e.Actor) })
	case machine.Package:
		err = with(e, func(b Brief) error { c.pack(b); return nil })
	case machine.Dispatch, machine.Arbitrate:
		err = with(e, func(a Attempt) error { return c.send(a, event == machine.Arbitrate) })
	case machine.Return, machine.Vote, machine.Fail:
		err = with(e, func(o Opinion) error { return c.hear(event, o, e.Time.Time()) })
	case machine.Decide:
		err = with(e, func(r Ruling) error { return c.end(r, e.Time.Time()) })
	case machine.Escalate:
		err = with(e, func(x Escalation) error {
			c.Escalation, c.Pending, c.Asks = &x, nil, append(c.Asks, x.Ask)
			c.EscalatedAt = e.Time.Time()
			c.journal("Escalated", x.Reason)
			return nil
		})
	case machine.Resolve:
		err = with(e, func(r Resolution) error {
			c.Resolution = &r
			c.journal(r.Outcome()+" by "+r.By, r.Reason)
			return nil
		})
	default:
		err = with(e, func(r Remark) error { c.remark(event, r, e.Actor); return nil })
	}
	if err == nil {
		c.State = to
	}
	return err
}

func with[T any](e ssot.Event, use func(T) error) error {
	var data T
	if err := json.Unmarshal([]byte(e.Data), &data); err != nil {
		return err
	}
	return use(data)
}

func (c *Consult) ask(ask Ask, requester string) error {
	n := c.Spent() + 1
	if n > MaxRounds || ask.Arbitrate && n == 1 {
		return fmt.Errorf("%w: no round can follow round %d this way", machine.ErrIllegal, n-1)
	}
	if ask.Arbitrate {
		n = MaxRounds
	}
	c.Asks, c.Pending = append(c.Asks, ask), &Round{N: n, Ask: ask, Requester: requester}
	return nil
}

func (c *Consult) pack(b Brief) {
	r := c.Pending
	r.Brief = &b
	if r.Ask.Rebuttal != "" {
		c.journal(fmt.Sprintf("Round %d: rebuttal", r.N), strings.TrimSpace(r.Ask.Rebuttal+"\n\n"+b.Evidence))
	} else if r.N > 1 {
		c.journal(fmt.Sprintf("Round %d: asked again", r.N), r.Ask.Question)
	}
}

func (c *Consult) send(a Attempt, toPanel bool) error {
	r := c.Pending
	if toPanel != (r.N == MaxRounds) || len(a.Seats) == 0 {
		return fmt.Errorf("%w: round %d went to the wrong seats", machine.ErrIllegal, r.N)
	}
	// A vote that was cast stands, so that a retry cannot shop for another.
	r.Opinions = slices.DeleteFunc(r.Opinions, func(o Opinion) bool { return o.Verdict == "" })
	r.Attempt = &a
	return nil
}

func (c *Consult) hear(event machine.Event, o Opinion, at time.Time) error {
	r := c.Pending
	if event == machine.Fail {
		c.Remark = Remark{Reason: o.Cause}
		return nil
	}
	if (event == machine.Vote) != (r.N == MaxRounds) || !slices.ContainsFunc(r.Outstanding(), func(s Seat) bool { return s.Name == o.Seat }) {
		return fmt.Errorf("%w: %q has no say in round %d", machine.ErrIllegal, o.Seat, r.N)
	}
	r.Opinions = append(r.Opinions, o)
	if event == machine.Return {
		return c.end(Ruling{Verdict: o.Verdict, Seat: o.Seat}, at)
	}
	return nil
}

func (c *Consult) end(ruling Ruling, at time.Time) error {
	r := c.Pending
	o := r.Opinion(ruling.Seat)
	if o == nil || o.Verdict == "" || o.Verdict != ruling.Verdict {
		return errors.New("the round ends on a verdict that no seat gave")
	}
	r.Relayed, r.Contested, r.Ended = o, ruling.Contested, at
	c.Rounds, c.Pending = append(c.Rounds, r), nil
	c.journal(fmt.Sprintf("Round %d: %s from %s", r.N, o.Verdict, r.AdvisorName()), o.Reply)
	return nil
}

func (c *Consult) remark(event machine.Event, r Remark, actor string) {
	switch event {
	case machine.Reject, machine.Defer:
		c.Remark = r
	case machine.Waive:
		c.Remark = r
		c.journal("Waived by "+actor, r.Reason)
	case machine.Retry:
		if r.Backend != "" {
			c.Pending.Brief.Backend = r.Backend
		}
	case machine.Close:
		c.Closed = r.Reason
	case machine.Note:
		c.journal("Note by "+actor, r.Reason)
	case machine.Notify:
		c.Notified = r.Code == ""
	case machine.Warn:
		if round := c.Current(); round != nil {
			round.Warnings = append(round.Warnings, r.Reason)
		}
	case machine.Signoff:
		if last := c.Last(); last != nil {
			last.Signoff = r.Path
		}
	}
}

func (c *Consult) journal(title, text string) { c.Journal = append(c.Journal, Entry{title, text}) }

// Panel is the name that round 3 answers under.
const Panel = "panel"

// AdvisorName is who the round is put to.
func (r *Round) AdvisorName() string {
	if r.N == MaxRounds {
		return Panel
	}
	return r.Brief.Advisor.Name
}

// Outcome is the decision in a word.
func (r Resolution) Outcome() string {
	if r.Approved {
		return "Approved"
	}
	return "Rejected"
}
