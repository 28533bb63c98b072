package engine

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/policies"
)

// Handoff is what an advisor is given in one round.
type Handoff struct {
	ID        string `json:"id"`
	Trigger   string `json:"trigger"`
	Advisor   string `json:"advisor"`
	Artifact  string `json:"artifact"`
	Round     int    `json:"round"`
	MaxRounds int    `json:"max_rounds"`
	// Digest identifies the version of the artifact; see Answer.Digest.
	Digest     string   `json:"digest"`
	Objective  string   `json:"objective"`
	Scope      []string `json:"scope"`
	Question   string   `json:"question"`
	Acceptance string   `json:"acceptance"`
	Cap        int      `json:"cap"`
	// Seats are the inbox seats that have yet to answer.
	Seats []string `json:"seats"`
	// System and Prompt together are all that a model needs.
	System string `json:"system"`
	Prompt string `json:"prompt"`
}

func newHandoff(c *consult.Consult, r *consult.Round, seats []consult.Seat) *Handoff {
	q, b := newQuestion(c, r), r.Brief
	return &Handoff{
		ID: c.ID(), Trigger: string(r.Ask.Trigger), Advisor: r.AdvisorName(), Artifact: r.Ask.Artifact.Name,
		Round: r.N, MaxRounds: consult.MaxRounds, Digest: r.Ask.Artifact.Digest,
		Objective: b.Objective, Scope: b.Scope, Question: b.Question, Acceptance: b.Acceptance, Cap: b.Advisor.Cap,
		Seats: inboxSeats(seats), System: q.System, Prompt: q.Prompt,
	}
}

func inboxSeats(seats []consult.Seat) []string {
	names := []string{}
	for _, s := range seats {
		if s.Inbox {
			names = append(names, s.Name)
		}
	}
	return names
}

// Handoff returns the handoff of a consult's latest round.
func (e *Engine) Handoff(ctx context.Context, id string) (*Handoff, error) {
	c, err := e.load(ctx, id)
	if err != nil {
		return nil, err
	}
	r := c.Current()
	if r == nil {
		return nil, badInput("no_handoff", "consult %s is %s, and was never packaged", c.ID(), c.State).WithHint("`counsel show %s` says why", c.ID())
	}
	return newHandoff(c, r, openSeats(c)), nil
}

// openSeats are those that an answer is taken for. After a reply with no clear
// verdict, a lone inbox stays open for a better one.
func openSeats(c *consult.Consult) []consult.Seat {
	if c.Closed != "" || !c.InFlight() && (c.State != machine.Unavailable || c.Pending.N == consult.MaxRounds) {
		return nil
	}
	return slices.DeleteFunc(c.Pending.Outstanding(), func(s consult.Seat) bool { return !s.Inbox })
}

// Answer is a reply to a handoff that waits in an inbox.
type Answer struct {
	Reply io.Reader
	// As is who answers. In round 3 it must name a seat, unless only one is left.
	As string
	// Round and Digest, if set, must be the handoff's. They keep a slow answer from
	// being taken for a later round, or for another version of the artifact.
	Round  int
	Digest string
}

// Answer gives a waiting consult its reply. For a hard gate or a panel seat, the
// project must be trusted.
func (e *Engine) Answer(ctx context.Context, id string, a Answer) (*Result, error) {
	if err := cmp.Or(e.refuseInsideAdvisor(), checkFields(field{name: "name", text: a.As})); err != nil {
		return nil, err
	}
	text, err := readReply(a.Reply)
	if err != nil {
		return nil, err
	}
	var attempt string
	c, err := e.act(ctx, id, func(c *consult.Consult) error {
		seat, err := e.seatFor(c, a)
		if err != nil {
			return err
		}
		r := c.Pending
		o := newQuestion(c, r).read(seat, backend.Response{Text: text})
		o.By, attempt = cmp.Or(masked(a.As), e.w.Actor()), r.Attempt.ID
		if o.Verdict == "" && c.State != machine.Dispatched {
			return fault.New(fault.Unavailable, "no_verdict", "%s", o.Cause).
				WithHint("the seat is still open: start the reply with one line such as `VERDICT: BLOCK`, and answer again")
		}
		return c.Hear(e.stamp(), o)
	})
	if err != nil {
		return nil, err
	}
	return e.conclude(ctx, c, attempt, e.currentBasis(ctx, c))
}

func readReply(r io.Reader) (string, error) {
	var data []byte
	var err error
	if r != nil {
		data, err = io.ReadAll(io.LimitReader(r, MaxReply+1))
	}
	text := reply.Clean(data)
	switch {
	case err != nil:
		return "", badInput("bad_reply", "cannot read the reply: %w", err).WithHint("name a readable file, or - for standard input")
	case len(data) > MaxReply:
		return "", badInput("too_large", "the reply is over the limit of %d KiB", MaxReply>>10).WithHint("keep to the handoff's budget")
	case strings.TrimSpace(text) == "":
		return "", badInput("bad_reply", "the reply is empty").WithHint("start it with one line such as `VERDICT: BLOCK`")
	}
	return text, nil
}

func (e *Engine) seatFor(c *consult.Consult, a Answer) (consult.Seat, error) {
	seats, r := openSeats(c), c.Pending
	switch {
	case len(seats) == 0:
		return consult.Seat{}, badInput("not_waiting", "consult %s is %s, and is not waiting for an answer", c.ID(), c.State).
			WithHint("`counsel show %s` says where it stands", c.ID())
	case a.Round != 0 && a.Round != r.N:
		return consult.Seat{}, badInput("wrong_round", "the answer is for round %d, but consult %s is in round %d", a.Round, c.ID(), r.N).
			WithHint("read `counsel handoff %s` again, and answer that", c.ID())
	case a.Digest != "" && a.Digest != r.Ask.Artifact.Digest:
		return consult.Seat{}, badInput("wrong_digest", "the answer is for another version of %s", r.Ask.Artifact.Name).
			WithHint("read `counsel handoff %s` again, and answer that", c.ID())
	}
	if c.Gate() != "" || r.N == consult.MaxRounds {
		if err := e.w.RequireTrust("answering for a hard gate or a panel seat"); err != nil {
			return consult.Seat{}, err
		}
	}
	if r.N < consult.MaxRounds || a.As == "" && len(seats) == 1 {
		return seats[0], nil
	}
	names := inboxSeats(seats)
	if i := slices.Index(names, a.As); i >= 0 {
		return seats[i], nil
	}
	return consult.Seat{}, badInput("unknown_seat", "%q is not a seat that has yet to answer", a.As).
		WithHint("name one with --as: %s", policies.Choices(a.As, names))
}
