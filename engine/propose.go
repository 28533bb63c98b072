package engine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/counsel/counsel/advisors/mask"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers/lineage"
)

// proposal is a round that is ready to go, should the artifact's machine allow it.
type proposal struct {
	Call
	ask     consult.Ask
	grounds consult.Grounds
	brief   consult.Brief
	// oversized is a slice that only the owner can judge.
	oversized bool
	// rebutted is the consult that a rebuttal names.
	rebutted string
	// sticky keeps the advisor of the round before, since the caller named none.
	sticky   bool
	tracer   *lineage.Tracer
	warnings []string
}

// maxScope bounds the default scope; the artifact lists every file anyway.
const maxScope = 20

func (q *inquiry) propose(pick pick, tracer *lineage.Tracer) *proposal {
	p := &proposal{
		Call: q.Call, oversized: q.material.oversized, sticky: q.Advisor == "" && q.gate == nil, tracer: tracer, warnings: q.warnings,
		grounds: consult.Grounds{Evidence: q.outcome.Evidence, Reason: masked(q.outcome.Reason)},
	}
	b := &p.brief
	*b = consult.Brief{Advisor: pick.advisor, Choice: pick.choice, Skills: pick.skills, Backend: q.Backend, Scouted: masked(q.scouted)}
	hide := func(where, text string) string { return strings.TrimSpace(hideSecrets(b, where, text)) }
	b.Content = hideSecrets(b, "artifact", q.material.content)
	b.Evidence, b.Question = hide("evidence", q.Evidence), hide("question", q.Question)
	objective, acceptance := defaults(q.trigger)
	b.Objective, b.Acceptance = cmp.Or(hide("objective", q.Objective), objective), cmp.Or(hide("acceptance", q.Acceptance), acceptance)
	for _, option := range q.Options {
		b.Options = append(b.Options, hide("option", option))
	}
	b.Scope = scopeOf(q.Scope)
	if len(b.Scope) == 0 {
		b.Scope = scopeOf(q.material.paths)
	}
	if len(b.Scope) == 0 {
		b.Scope = []string{"the artifact below"}
	}
	key := digest(gist(q.Question), q.Evidence, gist(strings.Join(q.Options, "\n")))
	if g := q.gate; g != nil && g.basis != nil {
		// The executor does not shape its own sign-off: all it wrote is only context,
		// so no wording of it makes a new question of the same content.
		b.Context = strings.TrimSpace(strings.Join(append([]string{b.Question, masked(q.Objective), masked(q.Acceptance)}, b.Options...), "\n"))
		b.Question, b.Objective, b.Acceptance = g.gate().Question, objective, acceptance
		b.Scope, b.Options, b.Skills = scopeOf(q.material.paths), nil, nil
		b.Basis, b.Backends, key = g.basis, g.gate().Backends, g.basis.Rule
	} else if g != nil {
		b.Question = cmp.Or(b.Question, g.gate().Question)
	}
	p.ask = consult.Ask{Trigger: q.trigger, Artifact: q.material.subject, Place: tracer.Here, Question: cmp.Or(masked(q.Question), b.Question), Key: key}
	if b.Basis != nil {
		p.ask.Rule = b.Basis.Rule
	}
	return p
}

// hideSecrets masks text, and notes in the brief where it did.
func hideSecrets(b *consult.Brief, where, text string) string {
	text, spots := mask.Text(text)
	for _, spot := range spots[:min(len(spots), maxScope)] {
		b.Masked = append(b.Masked, fmt.Sprintf("%s, line %d: %s", where, spot.Line, spot.Kind))
	}
	if len(spots) > maxScope {
		b.Masked = append(b.Masked, fmt.Sprintf("%s: %d more", where, len(spots)-maxScope))
	}
	return text
}

func scopeOf(paths []string) []string {
	var scope []string
	for _, path := range paths[:min(len(paths), maxScope)] {
		scope = append(scope, masked(path))
	}
	if len(paths) > maxScope {
		scope = append(scope, fmt.Sprintf("and %d more", len(paths)-maxScope))
	}
	return scope
}

func defaults(t policies.Trigger) (objective, acceptance string) {
	switch t {
	case policies.UnplannedChange:
		return "Check the plan behind a change to several files.", "A plan that the executor can follow to the end."
	case policies.RepeatedFailure:
		return "Find why this module keeps failing.", "One root cause, with the evidence for it."
	case policies.Tradeoff:
		return "Choose between the options.", "One option, and the reason that decides it."
	case policies.SymbolNotFound:
		return "Find where the symbol is defined.", "The definition as path:line, or the nearest names."
	}
	return "Decide whether this is safe to merge.", "A verdict on all of the artifact, with a place for each finding."
}
