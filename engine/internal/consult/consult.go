// Package consult is the life of one artifact's review, as a value: its events
// fold into it, and the rules of rounds and panels read it. It does no I/O.
package consult

import (
	"slices"
	"strings"
	"time"

	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/ssot"
)

// MaxRounds is the number of the last round, which is arbitration.
const MaxRounds = 3

// Consult is what a stream of events adds up to.
type Consult struct {
	// Head is the stream as it was last read or saved.
	Head  ssot.Stream
	State machine.State
	// Asks are all that reached this machine, oldest first. There is at least one.
	Asks []Ask
	// Rounds are those that ended in a verdict, and so are spent.
	Rounds []*Round
	// Pending is the round that is asked for and has no verdict yet.
	Pending *Round
	// Remark says why the consult is rejected, unavailable, deferred or waived.
	Remark      Remark
	Escalation  *Escalation
	EscalatedAt time.Time
	Resolution  *Resolution
	// Notified is set once on_escalate has succeeded.
	Notified bool
	// Closed says why later requests no longer reach this machine.
	Closed string
	// Journal is what the consult's task shows after the handoff.
	Journal []Entry

	unsaved []ssot.Event
}

// Round is one pass: an ask, its brief, and what came back.
type Round struct {
	N         int
	Ask       Ask
	Requester string
	Brief     *Brief
	Attempt   *Attempt
	// Opinions has one entry for each seat that has answered or failed.
	Opinions []Opinion
	// Relayed is the opinion whose verdict ended the round, at time Ended.
	Relayed   *Opinion
	Ended     time.Time
	Contested bool
	Warnings  []string
	Signoff   string
}

// Entry is a line of the consult's story.
type Entry struct {
	Title, Text string
}

// New returns a consult to which nothing has happened yet.
func New() *Consult {
	return &Consult{Head: ssot.Stream{ID: ssot.NewID(), Kind: ssot.KindConsult}}
}

// ID is the consult's id, which is also its task's.
func (c *Consult) ID() string { return c.Head.ID }

// Gate is the gate that the consult belongs to, or "".
func (c *Consult) Gate() string { return c.Asks[0].Artifact.Gate }

// Last is the last spent round, or nil.
func (c *Consult) Last() *Round {
	if len(c.Rounds) == 0 {
		return nil
	}
	return c.Rounds[len(c.Rounds)-1]
}

// Spent is the number of the last spent round, or 0.
func (c *Consult) Spent() int {
	if last := c.Last(); last != nil {
		return last.N
	}
	return 0
}

// Current is the pending round, or else the last spent one, or nil.
func (c *Consult) Current() *Round {
	if c.Pending != nil {
		return c.Pending
	}
	return c.Last()
}

// Ask is the request that the consult stands at.
func (c *Consult) Ask() Ask {
	if c.Escalation != nil {
		return c.Escalation.Ask
	}
	if r := c.Current(); r != nil {
		return r.Ask
	}
	return c.Asks[0]
}

// Brief goes with Ask, and is nil for a rejected request.
func (c *Consult) Brief() *Brief {
	if c.Escalation != nil && c.Escalation.Brief != nil {
		return c.Escalation.Brief
	}
	if r := c.Current(); r != nil {
		return r.Brief
	}
	return nil
}

// InFlight reports whether a round is out with its seats.
func (c *Consult) InFlight() bool {
	return c.State == machine.Dispatched || c.State == machine.Arbitrating
}

// Running reports whether a backend has been called and has not answered.
func (c *Consult) Running() bool {
	return c.InFlight() && slices.ContainsFunc(c.Pending.Outstanding(), func(s Seat) bool { return !s.Inbox })
}

// Stalled reports whether the pending round found no advisor.
func (c *Consult) Stalled() bool {
	return c.State == machine.Unavailable || c.State == machine.Deferred || c.State == machine.Waived
}

// Open reports whether new requests can still reach this machine.
func (c *Consult) Open() bool {
	return c.Closed == "" && c.State != machine.Resolved && c.State != machine.Rejected
}

// Outstanding lists the seats of the last attempt that have not answered.
func (r *Round) Outstanding() []Seat {
	return slices.DeleteFunc(slices.Clone(r.Attempt.Seats), func(s Seat) bool { return r.Opinion(s.Name) != nil })
}

// Opinion returns what a seat said, or nil.
func (r *Round) Opinion(seat string) *Opinion {
	if i := slices.IndexFunc(r.Opinions, func(o Opinion) bool { return o.Seat == seat }); i >= 0 {
		return &r.Opinions[i]
	}
	return nil
}

// Voted reports whether any seat has given a verdict.
func (r *Round) Voted() bool {
	return slices.ContainsFunc(r.Opinions, func(o Opinion) bool { return o.Verdict != "" })
}

// Passed reports whether the round ended in an undisputed LGTM.
func (r *Round) Passed() bool {
	return r != nil && r.Relayed != nil && r.Relayed.Verdict == reply.LGTM && !r.Contested
}

// NameClaim is the key under which open machines are found by artifact name. It
// is blind to case, as some file systems are.
func NameClaim(name string) string { return "name:" + strings.ToLower(name) }

// ContentClaim is the key under which machines are found by content.
func ContentClaim(digest string) string { return "content:" + digest }

// Claims lists the keys under which the store must find this consult, sorted.
func (c *Consult) Claims() []string {
	claims := []string{}
	for _, ask := range c.Asks {
		if c.State != machine.Rejected {
			claims = append(claims, ContentClaim(ask.Artifact.Digest))
		}
		if c.Open() {
			claims = append(claims, NameClaim(ask.Artifact.Name))
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// Summary is the consult as the store lists it.
func (c *Consult) Summary() ssot.Summary {
	ask := c.Ask()
	s := ssot.Summary{
		State: string(c.State), Status: c.taskStatus(), Round: c.round(), Trigger: string(c.Asks[0].Trigger),
		Artifact: ask.Artifact.Name, Gate: c.Gate(), Branch: ask.Place.Branch, Title: ask.Question,
	}
	if brief := c.Brief(); brief != nil {
		s.Advisor = brief.Advisor.Name
	}
	if last := c.Last(); last != nil {
		s.Verdict = string(last.Relayed.Verdict)
	}
	return s
}

func (c *Consult) round() int {
	if r := c.Current(); r != nil {
		return r.N
	}
	return 0
}

func (c *Consult) taskStatus() string {
	switch c.State {
	case machine.Rejected:
		return ""
	case machine.Returned, machine.Arbitrated, machine.Resolved, machine.Waived:
		return "done"
	case machine.Escalated:
		return "blocked"
	}
	if c.Closed != "" {
		return "cancelled"
	}
	return "doing"
}
