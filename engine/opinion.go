package engine

import (
	"context"
	"time"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/advisors/tokens"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/handoff"
	"github.com/counsel/counsel/policies"
)

// question is what every seat of a round is asked. It is fixed before the first
// call, so no seat can see another's answer.
type question struct {
	backend.Request
	untrusted string
	scouted   string
	// signs is set when an LGTM is a sign-off, and so must be whole.
	signs bool
}

func newQuestion(c *consult.Consult, r *consult.Round) question {
	return question{
		Request:   backend.Request{System: handoff.System(r), Prompt: handoff.Prompt(c, r), Cap: r.Brief.Advisor.Cap},
		untrusted: handoff.Untrusted(r), scouted: r.Brief.Scouted, signs: r.Brief.Basis != nil,
	}
}

// ask makes one call. A failure is an opinion with a cause and no verdict.
func (e *Engine) ask(ctx context.Context, s *policies.Settings, seat consult.Seat, q question) consult.Opinion {
	if seat.Backend == builtinScout {
		q.untrusted, q.Request = "", backend.Request{Cap: q.Cap} // Nothing was sent.
		return q.read(seat, backend.Response{Text: q.scouted})
	}
	tokens.Warm()
	start := time.Now()
	cfg, _ := s.BackendNamed(seat.Backend)
	var response backend.Response
	b, err := backend.New(cfg, e.w.Env())
	if err == nil {
		response, err = b.Ask(ctx, q.Request)
	}
	latency := time.Since(start).Milliseconds()
	o := consult.Opinion{Seat: seat.Name, Backend: seat.Backend, AskedModel: seat.Model}
	if err != nil {
		o.Cause = masked(seat.Backend + ": " + err.Error())
	} else {
		o = q.read(seat, response)
	}
	o.LatencyMS = latency
	return o
}

// read turns a reply into a verdict within the budget.
func (q question) read(seat consult.Seat, response backend.Response) consult.Opinion {
	text := masked(response.Text)
	o := consult.Opinion{
		Seat: seat.Name, Backend: seat.Backend, AskedModel: seat.Model, Model: masked(response.Model), CutOff: response.CutOff,
		Usage: consult.Usage{InputTokens: response.InputTokens, OutputTokens: response.OutputTokens},
	}
	if !response.UsageReported || response.OutputTokens == 0 {
		o.Usage = consult.Usage{InputTokens: tokens.Count(q.System + q.Prompt), OutputTokens: tokens.Count(reply.Visible(text)), Estimated: true}
	}
	parsed, err := reply.Parse(text, q.untrusted)
	switch {
	case err != nil:
		o.Reply, o.Cause = text, "no clear verdict: "+err.Error()
		return o
	case q.signs && response.CutOff && parsed.Verdict == reply.LGTM:
		o.Reply, o.Cause = text, "the provider cut the reply off, and half an LGTM signs nothing"
		return o
	}
	bounded := reply.Fit(text, parsed, q.Cap)
	o.Verdict, o.Reply, o.Next, o.Used = parsed.Verdict, bounded.Text, bounded.Next, bounded.Used
	for _, f := range bounded.Findings {
		o.Findings = append(o.Findings, consult.Finding(f))
	}
	if bounded.Truncated {
		o.FullReply = text
	}
	return o
}
