package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/recommend"
	"github.com/counsel/counsel/policies"
)

// pick is who a request goes to, and with which skills.
type pick struct {
	advisor advisors.Advisor
	choice  *consult.Choice
	skills  []consult.Skill
}

// wrongAdvisor is the reason to reject a request that names an advisor who does
// not serve its trigger.
type wrongAdvisor string

func (w wrongAdvisor) Error() string { return string(w) }

// choose picks among those who serve the trigger. A skill library that cannot be
// read leaves the policy's advisors, and a warning.
func (e *Engine) choose(ctx context.Context, q *inquiry) (pick, error) {
	if err := e.checkAdvisorName(ctx, q); err != nil {
		return pick{}, err
	}
	policy := &q.settings.Policy
	req := recommend.Request{Trigger: q.trigger, Default: q.trigger.Role(), Fixed: q.Advisor != ""}
	req.Text = strings.Join(slices.Concat([]string{q.Question, q.Objective, q.Module}, q.Options, q.Scope), "\n")
	if q.gate != nil {
		policy, req.Default = q.gate.policy, q.gate.gate().Advisor
	} else {
		for _, name := range advisors.Serving(policy, q.trigger) {
			req.Advisors = append(req.Advisors, recommend.Candidate{Name: name, Description: policy.Advisors[name].Description})
		}
	}
	choice, err := recommend.For(ctx, e.w, req)
	if err != nil {
		q.warnings = append(q.warnings, "skills and subagents were not considered: "+err.Error())
	}
	p := pick{choice: &consult.Choice{Reason: masked(choice.Reason), Scores: map[string]float64{}}}
	var serving []string
	for _, c := range choice.Candidates {
		p.choice.Scores[c.Name], serving = c.Score, append(serving, c.Name)
	}
	for _, s := range choice.Skills {
		s.Description = masked(s.Description)
		p.skills = append(p.skills, consult.Skill(s))
	}
	chosen := choice.Advisor
	if q.Advisor != "" {
		name, ok := q.settings.AdvisorNamed(q.Advisor)
		if !ok {
			name = q.Advisor
		}
		if chosen, ok = choice.Find(name); !ok {
			return pick{}, wrongAdvisor(fmt.Sprintf("%s does not serve %s here; %s does", name, q.trigger, strings.Join(serving, " or ")))
		}
		p.choice.Reason = "named by the caller"
	}
	p.advisor = asAdvisor(policy, chosen, q.trigger)
	return p, nil
}

// asAdvisor gives a subagent the budget of the role that it stands in for.
func asAdvisor(policy *policies.Policy, c recommend.Candidate, t policies.Trigger) advisors.Advisor {
	if c.Path == "" {
		return advisors.Named(policy, c.Name)
	}
	a := advisors.Named(policy, t.Role())
	a.Name, a.Prompt = c.Name, masked(c.Prompt)
	return a
}

// subagent is an advisor that a file defines, and not the policy.
type subagent struct {
	recommend.Candidate
	serves []policies.Trigger
}

func (e *Engine) subagents(ctx context.Context) ([]subagent, error) {
	var found []subagent
	for _, t := range policies.Triggers() {
		if t.Hard() || t == policies.Disagreement {
			continue
		}
		choice, err := recommend.For(ctx, e.w, recommend.Request{Trigger: t, Default: t.Role(), Fixed: true})
		if err != nil {
			return found, err
		}
		for _, c := range choice.Candidates {
			if i := slices.IndexFunc(found, func(s subagent) bool { return s.Name == c.Name }); i >= 0 {
				found[i].serves = append(found[i].serves, t)
			} else if c.Path != "" {
				found = append(found, subagent{c, []policies.Trigger{t}})
			}
		}
	}
	return found, nil
}

func (e *Engine) checkAdvisorName(ctx context.Context, q *inquiry) error {
	if _, known := q.settings.AdvisorNamed(q.Advisor); known || q.Advisor == "" {
		return nil
	}
	subagents, err := e.subagents(ctx)
	if err != nil {
		return err
	}
	names, all := advisors.Names(&q.settings.Policy), recommend.Choice{}
	for _, s := range subagents {
		names, all.Candidates = append(names, s.Name), append(all.Candidates, s.Candidate)
	}
	if _, known := all.Find(q.Advisor); known {
		return nil
	}
	return badInput("unknown_advisor", "unknown advisor %q", q.Advisor).WithHint("%s", policies.Choices(q.Advisor, names))
}
