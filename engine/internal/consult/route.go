package consult

import (
	"cmp"
	"slices"
	"time"

	"github.com/counsel/counsel/engine/internal/machine"
)

// IdleLimit is how long a machine stays open with nothing happening to it.
const IdleLimit = 30 * 24 * time.Hour

// Candidate is a stored consult of the ask's gate that shares its name or its
// content, with what git says about the two.
type Candidate struct {
	*Consult
	// Same is set if it has the ask's name, on the ask's line of work.
	Same bool
	// Merged is set if its branch has been merged since it was last asked.
	Merged bool
}

// Action is what to do with an ask.
type Action int

// The actions.
const (
	Start    Action = iota // round 1 of a new machine
	Continue               // the machine's next round
	Repeat                 // call again for the round that found no advisor
	Recall                 // return what is stored
	Await                  // a call is under way: wait, then route again
	Park                   // the round is in an inbox, and stays there
	Escalate               // the rounds are spent
	Hold                   // it is with the owner already
)

// Route is where an ask goes.
type Route struct {
	Action Action
	// Consult is nil for Start.
	Consult *Consult
	// Round is the one to Recall, or nil to recall the owner's decision.
	Round *Round
	// Close lists the machines that have ended.
	Close []Closing
}

// Closing is a machine to close, and why.
type Closing struct {
	Consult *Consult
	Reason  string
}

// Close ends the machine, and takes its handoff out of the inbox if one waits.
func (c *Consult) Close(at Stamp, reason string) error {
	steps := []Step{{machine.Close, Remark{Reason: reason}}}
	if c.InFlight() {
		steps = slices.Insert(steps, 0, Step{machine.Defer, Remark{Reason: "withdrawn: " + reason}})
	}
	return c.Fire(at, steps...)
}

// Decide routes an ask. It is the whole rule of the round cap.
func Decide(ask Ask, candidates []Candidate, now time.Time) Route {
	var route Route
	var open []Candidate
	for _, c := range candidates {
		if !c.Open() {
			continue
		}
		if reason := c.Ended(now); reason != "" {
			route.Close = append(route.Close, Closing{c.Consult, reason})
		} else if c.Same || c.Saw(ask.Artifact.Digest) {
			open = append(open, c)
		}
	}
	to := func(action Action, c *Consult) Route {
		route.Action, route.Consult = action, c
		return route
	}
	var live *Consult
	if len(open) > 0 {
		live = slices.MaxFunc(open, func(a, b Candidate) int {
			return cmp.Or(a.weight(ask)-b.weight(ask), cmp.Compare(a.Head.UpdatedAt, b.Head.UpdatedAt))
		}).Consult
	}
	if live != nil && live.State == machine.Escalated {
		return to(Hold, live)
	}
	if c := lastDecision(ask, candidates); c != nil {
		return to(Recall, c)
	}
	pendingOnIt := live != nil && live.Pending != nil && live.Pending.Ask.Artifact.Digest == ask.Artifact.Digest
	if c, round := stored(ask, candidates, open); round != nil && (!pendingOnIt || !live.InFlight()) {
		route.Round = round
		return to(Recall, c)
	}
	switch {
	case live == nil:
		return to(Start, nil)
	case live.Running():
		return to(Await, live)
	case live.InFlight():
		return to(Park, live)
	case pendingOnIt && (live.Pending.Ask.Key == ask.Key || live.Pending.Voted() && live.Pending.Ask.Rule == ask.Rule):
		// New words must not be a way to drop the votes that have been cast.
		return to(Repeat, live)
	case live.restarts(ask):
		route.Close = append(route.Close, Closing{live, "the content changed after an LGTM"})
		return to(Start, nil)
	case live.Spent() == MaxRounds:
		return to(Escalate, live)
	}
	return to(Continue, live)
}

// Ended says why an open machine must close, or "".
func (c Candidate) Ended(now time.Time) string {
	switch {
	case c.State == machine.Escalated || c.Running():
		return ""
	case c.Merged:
		return "its branch was merged"
	case now.Sub(c.Head.UpdatedAt.Time()) > IdleLimit:
		return "it was idle for 30 days"
	}
	return ""
}

// weight picks among machines that all claim an ask, as when one has its name and
// another its content: the furthest along wins, so that no count is shed.
func (c Candidate) weight(ask Ask) int {
	switch {
	case c.State == machine.Escalated:
		return 2 * (MaxRounds + 1)
	case c.restarts(ask):
		return -1
	case c.Pending != nil:
		return 2*c.Spent() + 1
	}
	return 2 * c.Spent()
}

func (c *Consult) restarts(ask Ask) bool {
	return !ask.Arbitrate && c.Last().Passed() && c.Last().Ask.Artifact.Digest != ask.Artifact.Digest
}

// Saw reports whether the consult has been asked about that content.
func (c *Consult) Saw(digest string) bool {
	return slices.ContainsFunc(c.Asks, func(a Ask) bool { return a.Artifact.Digest == digest })
}

// OwnerDecided reports whether the consult's resolution covers the content. An
// approval covers the version that was escalated; a rejection also those that led
// up to it.
func (c *Consult) OwnerDecided(digest string) bool {
	if c.Resolution == nil {
		return false
	}
	return c.Escalation.Ask.Artifact.Digest == digest ||
		!c.Resolution.Approved && slices.ContainsFunc(c.Rounds, func(r *Round) bool { return r.Ask.Artifact.Digest == digest })
}

// lastDecision finds the owner's last word on the content.
func lastDecision(ask Ask, candidates []Candidate) (last *Consult) {
	for _, c := range candidates {
		if c.OwnerDecided(ask.Artifact.Digest) && (last == nil || c.Head.UpdatedAt > last.Head.UpdatedAt) {
			last = c.Consult
		}
	}
	return last
}

// stored finds the latest verdict on the content, if this question has been
// answered on it. Of a machine that has ended only an LGTM is kept, since any
// other verdict could no longer be rebutted.
func stored(ask Ask, candidates, open []Candidate) (owner *Consult, latest *Round) {
	answered := false
	for _, c := range candidates {
		isOpen := slices.ContainsFunc(open, func(o Candidate) bool { return o.Consult == c.Consult })
		final, asked := c.lastOn(ask)
		if final == nil || !isOpen && !final.Passed() {
			continue
		}
		answered = answered || asked
		if latest == nil || final.Ended.After(latest.Ended) {
			owner, latest = c.Consult, final
		}
	}
	if !answered {
		return nil, nil
	}
	return owner, latest
}

// lastOn returns the last round on the ask's content and under its rule, and
// whether any such round answered its question.
func (c *Consult) lastOn(ask Ask) (last *Round, asked bool) {
	var question string // A rebuttal's round also answers the question in dispute.
	for _, r := range c.Rounds {
		if r.Ask.Rebuttal == "" {
			question = r.Ask.Key
		}
		if r.Ask.Artifact.Digest == ask.Artifact.Digest && r.Ask.Rule == ask.Rule {
			// A gate's standing question is part of its rule.
			last, asked = r, asked || ask.Key == r.Ask.Key || ask.Key == question || ask.Key == r.Ask.Rule
		}
	}
	return last, asked
}

// Knows reports whether the consult has met the ask's name on the ask's branch.
func (c *Consult) Knows(ask Ask) bool {
	return slices.ContainsFunc(c.Asks, func(a Ask) bool {
		return NameClaim(a.Artifact.Name) == NameClaim(ask.Artifact.Name) && a.Place.SameBranch(ask.Place)
	})
}
