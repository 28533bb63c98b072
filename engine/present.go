package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/engine/internal/consult"
)

const topFindings = 3

// present describes a consult as it stands.
func (e *Engine) present(c *consult.Consult) *Result {
	return e.describe(c, c.Current(), State(c.State), c.Ask())
}

// presentRound describes a spent round as it ended, whatever came after it.
func (e *Engine) presentRound(c *consult.Consult, round *consult.Round) *Result {
	state := Returned
	if round.Contested {
		return e.present(c)
	} else if round.N == consult.MaxRounds {
		state = Arbitrated
	}
	return e.describe(c, round, state, round.Ask)
}

func (e *Engine) describe(c *consult.Consult, round *consult.Round, state State, ask consult.Ask) *Result {
	r := &Result{
		ID: c.ID(), State: state, Trigger: string(ask.Trigger), Advisor: ask.Trigger.Role(),
		Artifact: ask.Artifact.Name, Gate: c.Gate(), MaxRounds: consult.MaxRounds,
		Findings: []Finding{}, Votes: []Vote{}, Skills: []string{}, Warnings: []string{}, WaitingFor: []string{}, Holding: []Due{},
	}
	if round != nil {
		r.addRound(round)
	} else if brief := c.Brief(); brief != nil {
		r.Advisor = brief.Advisor.Name
	}
	e.advise(r, c)
	return r
}

func (r *Result) addRound(round *consult.Round) {
	r.Advisor, r.Round, r.Signoff = round.AdvisorName(), round.N, round.Signoff
	r.Budget.Cap, r.Warnings = round.Brief.Advisor.Cap, append(r.Warnings, round.Warnings...)
	for _, s := range round.Brief.Skills {
		r.Skills = append(r.Skills, s.ID)
	}
	if round.Attempt == nil {
		return
	}
	r.OneModelPanel = round.Attempt.OneModel
	if round.N < consult.MaxRounds || r.OneModelPanel {
		r.Backend = round.Attempt.Seats[0].Backend
	}
	o := round.Relayed
	if o == nil {
		return // Votes stay unseen until the last is cast.
	}
	r.Verdict, r.Findings, r.NextAction, r.Reply = Verdict(o.Verdict), top(o.Findings), o.Next, o.Reply
	r.Model, r.Contested = cmp.Or(o.Model, o.AskedModel), round.Contested
	r.Budget.Used, r.Budget.Truncated, r.Budget.Estimated = o.Used, o.FullReply != "", true
	// The provider's count is the better one, where it is of the text relayed.
	if n := o.Usage.OutputTokens; !o.Usage.Estimated && !r.Budget.Truncated && n <= r.Budget.Cap {
		r.Budget.Used, r.Budget.Estimated = n, false
	}
	if round.N < consult.MaxRounds {
		return
	}
	for _, seat := range round.Attempt.Seats {
		if o := round.Opinion(seat.Name); o.Verdict != "" {
			r.Votes = append(r.Votes, Vote{By: o.Seat, Verdict: Verdict(o.Verdict), Findings: top(o.Findings), Model: cmp.Or(o.Model, o.AskedModel)})
		} else {
			r.Warnings = append(r.Warnings, fmt.Sprintf("seat %s did not answer: %s", o.Seat, o.Cause))
		}
	}
}

func top(findings []consult.Finding) []Finding {
	out := []Finding{}
	for _, f := range findings[:min(len(findings), topFindings)] {
		out = append(out, Finding{Severity(f.Severity), f.Text})
	}
	return out
}

// advise says why the consult is where it is, and what the caller can do.
func (e *Engine) advise(r *Result, c *consult.Consult) {
	switch r.State {
	case Rejected:
		r.adviseRejected(c.Remark)
	case Dispatched, Arbitrating:
		r.adviseWaiting(c)
	case Unavailable, Deferred:
		r.Reason = c.Remark.Reason
		r.Hint = fmt.Sprintf("no round was spent: `counsel retry %[1]s`, `counsel defer %[1]s`, or `counsel waive %[1]s --risk NOTE`", r.ID)
	case Waived:
		r.Reason, r.Hint = "waived: "+c.Remark.Reason, "go ahead without a verdict; a waiver opens no gate"
		if last := c.Last(); last != nil && Verdict(last.Relayed.Verdict) == Block {
			r.warn(fmt.Sprintf("the BLOCK of round %d was never lifted", last.N))
		}
	case Escalated:
		r.Reason, r.Hint = c.Escalation.Reason, fmt.Sprintf("stop work on this, and ask %s to decide consult %s", e.owner(), r.ID)
	case Resolved:
		d := c.Resolution
		r.Resolution, r.Signoff = &Resolution{Approved: d.Approved, By: d.By, Reason: d.Reason}, d.Override
		r.Reason, r.Hint = fmt.Sprintf("%s by %s: %s", strings.ToLower(d.Outcome()), d.By, d.Reason), "go ahead"
		if !d.Approved {
			r.Hint = "this content stays rejected; change it before you ask again"
		}
		r.NextAction = r.Hint // The owner's word replaces the advisor's.
	case Returned, Arbitrated:
		r.adviseVerdict(c)
	}
	if c.Closed != "" && r.ExitCode() != 0 {
		r.Hint = fmt.Sprintf("this consult is closed, as %s; `counsel consult` starts a new one", c.Closed)
	}
	if r.Verdict == "" {
		r.NextAction = r.Hint
	}
}

func (r *Result) adviseRejected(why consult.Remark) {
	r.Reason, r.Hint = why.Reason, "mend the request, and ask again"
	if why.Code != codeNoTrigger {
		return
	}
	r.Reason, r.Hint = "no escalation needed, execute yourself: "+why.Reason, "execute yourself"
	for _, due := range why.Holding {
		r.Holding = append(r.Holding, newDue(due))
	}
	if len(r.Holding) > 0 {
		r.Hint = "execute yourself, or consult on a trigger that does hold"
	}
}

func (r *Result) adviseWaiting(c *consult.Consult) {
	r.WaitingFor = inboxSeats(c.Pending.Outstanding())
	switch {
	case c.Running():
		r.Reason, r.Hint = "a backend is answering", fmt.Sprintf("`counsel show %s --wait` returns when it has", r.ID)
	case r.Gate != "" || r.State == Arbitrating:
		r.Reason = "waiting for an answer from " + strings.Join(r.WaitingFor, ", ")
		r.Hint = fmt.Sprintf("only a maintainer can answer for a hard gate or a panel: ask the owner to read `counsel handoff %s`", r.ID)
	default:
		r.Reason = "waiting for an answer in the inbox"
		r.Hint = fmt.Sprintf("give `counsel handoff %[1]s` to a person or a subagent, then `counsel answer %[1]s --round %[2]d --file REPLY`", r.ID, r.Round)
	}
}

func (r *Result) adviseVerdict(c *consult.Consult) {
	switch {
	case r.ExitCode() == 0:
		if r.Gate != "" && c.Brief().Basis == nil {
			r.Hint = "this review signs nothing off; `counsel gate` says whether the change needs that"
		}
	case c.Spent() == consult.MaxRounds:
		r.Hint = "all three rounds are spent: asking again goes to the owner"
	case r.Verdict == ProceedWithFixes:
		r.Hint = "a hard gate needs the fixes reviewed: make them, and consult again"
	default:
		r.Hint = fmt.Sprintf("revise the artifact and consult again, or `counsel rebut %s --reason R --evidence E`", r.ID)
	}
}

func (e *Engine) owner() string {
	if settings, err := e.w.Settings(); err == nil {
		return settings.OwnerName()
	}
	return "the owner"
}

func (r *Result) warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}
