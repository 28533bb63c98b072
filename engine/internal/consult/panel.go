package consult

import (
	"fmt"
	"strings"

	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/engine/internal/machine"
)

// Hear takes what a seat of the pending round said, and fires all that follows:
// the verdict, the failure, or the panel's ruling and its escalation.
func (c *Consult) Hear(at Stamp, o Opinion) error {
	r := c.Pending
	event := machine.Return
	switch {
	case r.N == MaxRounds:
		event = machine.Vote
	case o.Verdict == "":
		event = machine.Fail
	}
	if err := c.Fire(at, append([]Step{{event, o}}, warnings(r, o)...)...); err != nil {
		return err
	}
	if event != machine.Vote || len(r.Outstanding()) > 0 {
		return nil
	}
	return c.Fire(at, tally(r, c.Gate() != "")...)
}

func warnings(r *Round, o Opinion) []Step {
	var steps []Step
	if o.FullReply != "" {
		steps = append(steps, Step{machine.Warn, Remark{
			Code:   "malformed_reply",
			Reason: fmt.Sprintf("malformed reply: %s went over the cap of %d tokens and was pruned; the log has all of it", o.Seat, r.Brief.Advisor.Cap),
		}})
	}
	if o.CutOff && o.Verdict != "" {
		steps = append(steps, Step{machine.Warn, Remark{Code: "cut_off", Reason: "the provider cut off the reply of " + o.Seat}})
	}
	return steps
}

// tally counts a panel's votes. A majority is of the whole panel, so a seat that
// failed counts against every verdict.
func tally(r *Round, hardGate bool) []Step {
	count, first := map[reply.Verdict]int{}, map[reply.Verdict]string{}
	var causes []string
	for _, seat := range r.Attempt.Seats {
		o := r.Opinion(seat.Name)
		if o.Verdict == "" {
			causes = append(causes, seat.Name+": "+o.Cause)
		} else if count[o.Verdict]++; count[o.Verdict] == 1 {
			first[o.Verdict] = seat.Name
		}
	}
	if answers := len(r.Attempt.Seats) - len(causes); answers < 2 {
		cause := fmt.Sprintf("%d of %d seats answered (%s)", answers, len(r.Attempt.Seats), strings.Join(causes, "; "))
		return []Step{{machine.Fail, Opinion{Seat: Panel, Cause: cause}}}
	}
	var strictest, majority reply.Verdict
	for _, v := range []reply.Verdict{reply.LGTM, reply.ProceedWithFixes, reply.Block} {
		if count[v] > 0 {
			strictest = v
		}
		if 2*count[v] > len(r.Attempt.Seats) {
			majority = v
		}
	}
	var reason string
	switch {
	case majority == "":
		reason = "contested: no verdict has a majority of the panel"
	case hardGate && strictest == reply.Block && majority != reply.Block:
		reason = "contested: a seat blocks a hard gate that the majority would pass"
	default:
		return []Step{{machine.Decide, Ruling{Verdict: majority, Seat: first[majority]}}}
	}
	return []Step{
		{machine.Decide, Ruling{Verdict: strictest, Seat: first[strictest], Contested: true}},
		{machine.Escalate, Escalation{Reason: reason, Ask: r.Ask}},
	}
}
