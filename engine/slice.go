package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/gated"
	"github.com/counsel/counsel/engine/internal/signoff"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers"
	"github.com/counsel/counsel/triggers/change"
	"github.com/counsel/counsel/triggers/rules"
)

// gateReview is a gate that a request touches.
type gateReview struct {
	name string
	// policy is the one that the gate and its advisor come from: the target's, if
	// there is a basis for a sign-off, or else the working tree's.
	policy *policies.Policy
	basis  *signoff.Basis
	touch  triggers.Touch
	rows   []change.Row
}

func (g *gateReview) gate() policies.Gate { return g.policy.Gates[g.name] }

// sliceName is the artifact's name when it is a gate's slice of the change.
func sliceName(gate string) string { return "gate:" + gate }

// gatesOf lists the enabled gates of a policy that the request may be about.
func (q *inquiry) gatesOf(p *policies.Policy) []string {
	return slices.DeleteFunc(p.GateNames(), func(name string) bool {
		return p.Gates[name].Trigger != q.trigger || q.Gate != "" && q.Gate != name
	})
}

// settle judges the trigger on the gates that were found to be touched.
func (q *inquiry) settle(touched []gateReview, policiesRead ...*policies.Policy) error {
	var known []string
	for _, p := range policiesRead {
		known = append(known, p.GateNames()...)
	}
	if slices.Sort(known); q.Gate != "" && !slices.Contains(known, q.Gate) {
		return badInput("unknown_gate", "unknown gate %q", q.Gate).WithHint("%s", policies.Choices(q.Gate, slices.Compact(known)))
	}
	if len(touched) > 1 {
		var names []string
		for _, g := range touched {
			names = append(names, g.name)
		}
		return badInput("ambiguous_gate", "several %s gates fit: %s", q.trigger, strings.Join(names, ", ")).
			WithHint("consult once for each, with --gate NAME")
	}
	var facts triggers.Facts
	if len(touched) == 1 {
		q.gate, facts.Touch = &touched[0], &touched[0].touch
	}
	q.judge(facts)
	return nil
}

// investigateGatedArtifact judges triggers 5 to 7 on a given artifact: first on
// its paths, then on its lines, and last on the scope that the caller names.
func (q *inquiry) investigateGatedArtifact(relative func(string) string) error {
	policy, m := &q.settings.Policy, q.material
	patched, isPatch := change.ParsePatch(m.content, nil)
	byPath := func(paths []string, match func(*rules.Rules, string) (string, bool), evidence triggers.Evidence) func(*rules.Rules) *triggers.Touch {
		return func(r *rules.Rules) *triggers.Touch {
			for _, path := range paths {
				if rule, ok := match(r, path); ok {
					return &triggers.Touch{Reason: change.Quote(path) + " matches " + rule, Evidence: evidence}
				}
			}
			return nil
		}
	}
	byLine := func(r *rules.Rules) (touch *triggers.Touch) {
		visit := func(path, line string) bool {
			if rule, ok := r.Line(path, line); ok {
				touch = lineTouch(path, rule)
			}
			return touch == nil
		}
		if isPatch {
			change.ParsePatch(m.content, visit)
			return touch
		}
		for line := range strings.Lines(m.content) {
			// The caller chose this text, so the exclusions, which are about paths, do not apply.
			if rule, ok := r.Line("", strings.TrimRight(line, "\r\n")); ok {
				return lineTouch(m.subject.Name, rule)
			}
		}
		return nil
	}
	named := triggers.Observed
	if q.Artifact.Content != nil {
		named = triggers.Claimed
	}
	var scope []string
	for _, path := range q.Scope {
		scope = append(scope, relative(path))
	}
	var touched []gateReview
	for _, test := range []func(*rules.Rules) *triggers.Touch{
		byPath(append(patched, m.paths...), (*rules.Rules).Path, named), byLine, byPath(scope, (*rules.Rules).Link, triggers.Claimed),
	} {
		for _, name := range q.gatesOf(policy) {
			if touch := test(rules.New(policy.Gates[name])); touch != nil {
				touched = append(touched, gateReview{name: name, policy: policy, touch: *touch})
			}
		}
		if len(touched) > 0 {
			break
		}
	}
	err := q.settle(touched, policy)
	if q.gate != nil {
		q.material.subject.Gate = q.gate.name
	}
	return err
}

func lineTouch(path, rule string) *triggers.Touch {
	return &triggers.Touch{Reason: masked(fmt.Sprintf("%s has a line with %q", change.Quote(path), rule)), Evidence: triggers.Observed}
}

// investigateSlice judges triggers 5 to 7 on the current change, and reads the
// gate's slice of it.
func (e *Engine) investigateSlice(ctx context.Context, q *inquiry) error {
	set, err := gated.Read(ctx, e.w, q.changeOptions())
	if err != nil {
		return err
	}
	defer set.Close()
	touched, err := touchedGates(ctx, set, &q.settings.Policy, q.gatesOf)
	if err != nil {
		return err
	}
	if err := q.settle(touched, set.Policy, &q.settings.Policy); err != nil || q.gate == nil {
		return err
	}
	rows := q.gate.rows
	q.material = material{paths: pathsOf(rows), subject: consult.Subject{
		Kind: consult.Slice, Name: sliceName(q.gate.name), Gate: q.gate.name, Digest: change.Digest(rows),
		Base: q.Base, Head: q.Head, Staged: q.Staged,
	}}
	q.material.content, err = set.Change.Patch(ctx, rows, MaxArtifact)
	if q.material.oversized = errors.Is(err, change.ErrTooLarge); q.material.oversized {
		return nil
	}
	return err
}

// touchedGates finds the gates whose paths the change touches, the target's
// version of a gate before the working tree's. If there are none, it finds those
// whose content rules it meets.
func touchedGates(ctx context.Context, set *gated.Set, working *policies.Policy, gatesOf func(*policies.Policy) []string) ([]gateReview, error) {
	var touched []gateReview
	for _, policy := range []*policies.Policy{set.Policy, working} {
		for _, name := range gatesOf(policy) {
			if slices.ContainsFunc(touched, func(g gateReview) bool { return g.name == name }) {
				continue
			}
			slice := set.Slice(name, policy.Gates[name])
			if len(slice.Rows) == 0 {
				continue
			}
			g := gateReview{name: name, policy: policy, rows: slice.Rows, touch: triggers.Touch{Reason: slice.Reason, Evidence: triggers.Observed}}
			if policy == set.Policy {
				g.basis = new(set.Basis(slice))
			}
			touched = append(touched, g)
		}
	}
	if len(touched) > 0 {
		return touched, nil
	}
	return touchedByContent(ctx, set.Change, working, gatesOf(working))
}

func touchedByContent(ctx context.Context, c *change.Change, policy *policies.Policy, gates []string) ([]gateReview, error) {
	if len(gates) == 0 || len(c.Rows) == 0 {
		return nil, nil
	}
	rowOf := map[string]change.Row{}
	for _, row := range c.Rows {
		if !isRecord(row.Path) {
			rowOf[row.Path] = row
		}
	}
	reviews, matchers := make([]gateReview, len(gates)), make([]*rules.Rules, len(gates))
	for i, name := range gates {
		reviews[i], matchers[i] = gateReview{name: name, policy: policy}, rules.New(policy.Gates[name])
	}
	err := c.Lines(ctx, func(path, line string) bool {
		row, ok := rowOf[path]
		for i := range reviews {
			g := &reviews[i]
			if !ok || len(g.rows) > 0 && g.rows[len(g.rows)-1].Path == path {
				continue
			}
			if rule, ok := matchers[i].Line(path, line); ok {
				if g.rows = append(g.rows, row); len(g.rows) == 1 {
					g.touch = *lineTouch(path, rule)
				}
			}
		}
		return true
	})
	return slices.DeleteFunc(reviews, func(g gateReview) bool { return len(g.rows) == 0 }), err
}
