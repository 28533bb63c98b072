package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers"
	"github.com/counsel/counsel/triggers/lineage"
)

// Rebut disputes a consult's verdict, and runs its next round: the same advisor in
// round 2, the panel in round 3, and after that the owner. Sending the same
// rebuttal again returns the stored result.
func (e *Engine) Rebut(ctx context.Context, id string, r Rebuttal) (*Result, error) {
	if err := e.refuseInsideAdvisor(); err != nil {
		return nil, err
	}
	err := checkFields(field{"reason", r.Reason, true}, field{"evidence", r.Evidence, !r.Arbitrate && !r.Artifact.given()}, field{name: "name", text: r.Artifact.Name})
	if err != nil {
		return nil, err
	}
	settings, err := e.w.Settings()
	if err != nil {
		return nil, err
	}
	if err := checkBackend(settings, r.Backend); err != nil {
		return nil, err
	}
	e.warmUp(settings, r.Call)
	tracer, err := lineage.New(ctx, e.w.Repo(), e.w.Env(), e.now())
	if err != nil {
		return nil, err
	}
	c, err := e.rebuttable(ctx, id, r)
	if err != nil {
		return nil, err
	}
	var revised *material
	if r.Artifact.given() {
		r.Artifact.Name = cmp.Or(r.Artifact.Name, c.Ask().Artifact.Name)
		m, err := e.readArtifact(r.Artifact)
		if err != nil {
			return nil, err
		}
		revised = &m
	}
	return e.rebut(ctx, c, r, revised, tracer)
}

// rebuttable loads the consult that r disputes, or refuses r on record.
func (e *Engine) rebuttable(ctx context.Context, id string, r Rebuttal) (*consult.Consult, error) {
	if !r.DryRun {
		return e.act(ctx, id, func(c *consult.Consult) error { return e.checkRebuttable(c, r) })
	}
	c, err := e.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return c, e.checkRebuttable(c, r)
}

func (e *Engine) checkRebuttable(c *consult.Consult, r Rebuttal) error {
	ended := c.Closed
	if c.Open() {
		ended = consult.Candidate{Consult: c}.Ended(e.now())
	}
	switch {
	case ended != "":
		return closedError(c, ended)
	case c.Spent() == 0 && c.Escalation == nil:
		return badInput("no_verdict", "consult %s is %s, and has no verdict to rebut", c.ID(), c.State).WithHint("%s", e.present(c).Hint)
	case r.Artifact.given() && c.Ask().Artifact.Kind == consult.Slice:
		return badInput("usage", "consult %s reviews a gate's slice of the change, which no file can stand in for", c.ID()).
			WithHint("edit the working tree, and leave --artifact out")
	}
	return nil
}

func (e *Engine) rebut(ctx context.Context, c *consult.Consult, r Rebuttal, revised *material, tracer *lineage.Tracer) (*Result, error) {
	p := &proposal{ask: c.Ask(), brief: *c.Brief(), tracer: tracer}
	subject := p.ask.Artifact
	switch {
	case revised != nil:
		revised.subject.Gate = subject.Gate
		p.ask.Artifact, p.brief.Masked = revised.subject, nil
		p.brief.Content = hideSecrets(&p.brief, "artifact", revised.content)
	case subject.Kind == consult.Slice && tracer.Continues(ctx, p.ask.Place):
		fresh, err := e.proposeSliceAgain(ctx, p.ask, tracer)
		if err != nil {
			return nil, err
		}
		fresh.ask.Question, fresh.brief.Context, fresh.brief.Backend = p.ask.Question, p.brief.Context, p.brief.Backend
		p = fresh
	case subject.Kind == consult.File && e.editedSince(subject):
		p.warnings = []string{subject.Name + " has changed, but this round is about the version that was reviewed before; --artifact sends the new one"}
	default:
		p.brief.Basis = e.currentBasis(ctx, c)
	}
	p.Call, p.rebutted = r.Call, c.ID()
	p.brief.Masked = slices.DeleteFunc(slices.Clone(p.brief.Masked), func(spot string) bool { return !strings.HasPrefix(spot, "artifact") })
	p.brief.Evidence, p.brief.Backend = hideSecrets(&p.brief, "evidence", r.Evidence), cmp.Or(r.Backend, p.brief.Backend)
	p.ask.Rebuttal, p.ask.Arbitrate, p.ask.Place = hideSecrets(&p.brief, "rebuttal", r.Reason), r.Arbitrate, tracer.Here
	p.ask.Key = digest(gist(r.Reason), r.Evidence, strconv.FormatBool(r.Arbitrate), p.ask.Rule)
	outcome := triggers.Check(policies.Disagreement, triggers.Facts{Verdict: true})
	p.grounds = consult.Grounds{Evidence: outcome.Evidence, Reason: outcome.Reason}
	return e.submit(ctx, p)
}

// editedSince reports whether a file of the subject's name holds another version.
func (e *Engine) editedSince(s consult.Subject) bool {
	file := filepath.Join(e.w.Root(), s.Name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	m, err := e.readArtifact(Artifact{Path: file})
	return err == nil && m.subject.Digest != s.Digest
}

// proposeSliceAgain reads a gate's slice as it is now, so that the advisor sees
// the version that a sign-off would cover.
func (e *Engine) proposeSliceAgain(ctx context.Context, ask consult.Ask, tracer *lineage.Tracer) (*proposal, error) {
	s := ask.Artifact
	q, err := e.admit(Request{Trigger: string(ask.Trigger), Gate: s.Gate, Base: s.Base, Head: s.Head, Staged: s.Staged})
	if err != nil {
		return nil, err
	}
	if err := e.investigate(ctx, q); err != nil {
		return nil, err
	}
	if !q.outcome.Holds {
		return nil, badInput("empty_artifact", "the change no longer touches gate %s", s.Gate).WithHint("there is nothing left to dispute; `counsel gate` checks the change")
	}
	pick, err := e.choose(ctx, q)
	if err != nil {
		return nil, err
	}
	return q.propose(pick, tracer), nil
}

// disagree is trigger 4: a rebuttal that goes straight to the panel, for a caller
// who names the artifact and not the consult.
func (e *Engine) disagree(ctx context.Context, q *inquiry, tracer *lineage.Tracer) (*Result, error) {
	subject := q.material.subject
	var revised *material
	switch {
	case q.Artifact.given():
		revised = &q.material
	case q.Module != "":
		subject.Name = e.moduleName(q.Module)
	case len(q.Options) > 0:
		subject.Name = optionsMaterial(distinctOptions(q.Options)).subject.Name
	case q.Gate != "":
		subject.Name = sliceName(q.Gate)
	default:
		subject.Name = cmp.Or(q.Artifact.Name, q.Symbol, changeName)
	}
	candidates, _, err := e.candidates(ctx, subject, tracer, func(c *consult.Consult) bool { return q.Gate == "" || q.Gate == c.Gate() })
	if err != nil {
		return nil, err
	}
	var disputed *consult.Consult
	for _, c := range candidates {
		related := c.Same || c.Saw(subject.Digest)
		standing := c.Open() && c.Ended(e.now()) == "" || c.OwnerDecided(subject.Digest)
		if related && standing && c.Spent() > 0 && (disputed == nil || c.Head.UpdatedAt > disputed.Head.UpdatedAt) {
			disputed = c.Consult
		}
	}
	if disputed == nil {
		return e.rejectOnMerits(ctx, q, tracer.Here, triggers.Check(q.trigger, triggers.Facts{}).Reason)
	}
	if q.Advisor != "" {
		return e.rejectOnMerits(ctx, q, tracer.Here, "a disagreement goes to the panel, never to one advisor")
	}
	r := Rebuttal{Reason: q.Question, Evidence: q.Evidence, Artifact: q.Artifact, Arbitrate: true, Call: q.Call}
	if disputed, err = e.rebuttable(ctx, disputed.ID(), r); err != nil {
		return nil, err
	}
	return e.rebut(ctx, disputed, r, revised, tracer)
}
