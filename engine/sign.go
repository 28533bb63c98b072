package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/gated"
	"github.com/counsel/counsel/engine/internal/ledger"
	"github.com/counsel/counsel/engine/internal/machine"
	"github.com/counsel/counsel/engine/internal/signoff"
	"github.com/counsel/counsel/triggers/change"
)

// sign writes the sign-off for a round, if it passed a gate's whole slice under
// the rule and on the content of basis. basis may be newer than the round, so that
// a stored LGTM is signed for the signers that the target lists now. A round that
// did not pass takes back what an earlier one signed.
func (e *Engine) sign(ctx context.Context, c *consult.Consult, round *consult.Round, basis *signoff.Basis, result *Result) error {
	reviewed := round.Brief.Basis
	if basis == nil || reviewed == nil || reviewed.Rule != basis.Rule || round.Ask.Artifact.Digest != basis.Digest {
		return nil
	}
	if !round.Passed() {
		withdrawn, err := signoff.Withdraw(e.w, *basis, c.ID())
		if withdrawn {
			result.warn(fmt.Sprintf("round %d overturned the LGTM, so %s was deleted: commit that", round.N, basis.Path()))
		}
		return err
	}
	o := round.Relayed
	sum := sha256.Sum256([]byte(cmp.Or(o.FullReply, o.Reply)))
	upTo := c.Rounds[:slices.Index(c.Rounds, round)+1]
	written, err := signoff.Write(e.w, *basis, signoff.Review{
		Consult: c.ID(), Round: round.N, Requester: round.Requester, Time: round.Ended, Rounds: recordedRounds(upTo),
		Backend: o.Backend, Model: answerer(o), Votes: recordedVotes(round), ReplyHash: hex.EncodeToString(sum[:]),
	})
	if err != nil {
		cause := fault.From(err)
		return fault.New(cause.Kind, cause.Code, "consult %s has its LGTM, but the sign-off was not written: %w", c.ID(), err).
			WithHint("%s; asking again then signs it, with no call", cause.Hint)
	}
	if result.Signoff = written.Path; !written.Changed {
		return nil
	}
	_, err = ledger.Update(ctx, e.w, c, func(c *consult.Consult) error {
		return e.fire(c, machine.Signoff, consult.Remark{Path: written.Path})
	})
	return err
}

// currentBasis is c's stored basis, if any, with the keys that the target lists
// now, since an answer or a decision can come days after the ask. If the target
// cannot be read, the stored list serves; the gate has the last word.
func (e *Engine) currentBasis(ctx context.Context, c *consult.Consult) *signoff.Basis {
	basis, s := c.Brief().Basis, c.Ask().Artifact
	if basis == nil {
		return nil
	}
	set, err := gated.Read(ctx, e.w, change.Options{Base: s.Base, Head: s.Head, Staged: s.Staged})
	if err != nil {
		return basis
	}
	defer set.Close()
	current, updated := set.Basis(gated.Slice{}), *basis
	updated.Signed, updated.Signers = current.Signed, current.Signers
	return &updated
}

// answerer is the model behind an opinion, or who claimed to answer for an inbox.
func answerer(o *consult.Opinion) string { return cmp.Or(o.Model, o.AskedModel, o.By) }

func recordedVotes(round *consult.Round) (votes []signoff.Vote) {
	for _, seat := range round.Attempt.Seats {
		if o := round.Opinion(seat.Name); round.N == consult.MaxRounds && o.Verdict != "" {
			votes = append(votes, signoff.Vote{Backend: o.Backend, Model: answerer(o), Verdict: string(o.Verdict)})
		}
	}
	return votes
}

func recordedRounds(rounds []*consult.Round) []signoff.Round {
	recorded := []signoff.Round{}
	for _, r := range rounds {
		findings := []string{}
		for _, f := range top(r.Relayed.Findings) {
			findings = append(findings, fmt.Sprintf("[%s] %s", f.Severity, f.Text))
		}
		recorded = append(recorded, signoff.Round{Round: r.N, Verdict: string(r.Relayed.Verdict), Findings: findings})
	}
	return recorded
}
