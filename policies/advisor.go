package policies

import (
	"slices"
	"strings"
)

// Advisor is a role that can be consulted.
type Advisor struct {
	Description string    `json:"description"`
	Aliases     []string  `json:"aliases"`
	Serves      []Trigger `json:"serves"`
	// Target is the length to ask for, as [least, most] tokens.
	Target []int `json:"target"`
	// Cap is the most tokens of a reply that are relayed.
	Cap int `json:"cap"`
	// Backend is a preference; see Settings.Offers.
	Backend string `json:"backend"`
	// Prompt replaces the built-in prompt.
	Prompt string `json:"prompt"`
}

// minCap leaves room for a verdict, a finding and a next action.
const minCap = 50

// AdvisorNamed resolves a name or an alias, in any letter case and with or
// without a leading @, to the advisor's own name.
func (p *Policy) AdvisorNamed(name string) (string, bool) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	same := func(s string) bool { return strings.EqualFold(s, name) }
	names := sortedKeys(p.Advisors)
	if i := slices.IndexFunc(names, same); i >= 0 {
		return names[i], true
	}
	for _, n := range names {
		if slices.ContainsFunc(p.Advisors[n].Aliases, same) {
			return n, true
		}
	}
	return "", false
}

func (s *Settings) checkAdvisors() error {
	for _, name := range sortedKeys(s.Advisors) {
		a, err := s.completeAdvisor(name)
		if err != nil {
			return err
		}
		s.Advisors[name] = a
	}
	return nil
}

// completeAdvisor fills what a project's advisor leaves out from the role that
// it stands in for.
func (s *Settings) completeAdvisor(name string) (Advisor, error) {
	a, at := s.Advisors[name], key{"advisors", name}
	if len(a.Serves) == 0 {
		a.Serves = s.gateTriggersOf(name)
	}
	if len(a.Serves) == 0 {
		others := slices.DeleteFunc(sortedKeys(s.Advisors), func(n string) bool { return n == name })
		return a, s.problem(at, "advisor %q serves no trigger", name).
			hint("add `serves: [tradeoff]` for a new advisor, or " + Choices(name, others))
	}
	if slices.Contains(a.Serves, Disagreement) {
		return a, s.problem(at.child("serves"), "no advisor serves disagreement: it goes to the panel").
			hint("remove it, and set arbitration.panel in the user config")
	}
	if slices.ContainsFunc(a.Serves, func(t Trigger) bool { return t.Hard() != a.Serves[0].Hard() }) {
		return a, s.problem(at.child("serves"), "a specialist is reachable through a gate's trigger alone").
			hint("define a second advisor for the other triggers")
	}
	role := s.Advisors[a.Serves[0].Role()]
	if a.Cap == 0 {
		a.Cap = role.Cap
	}
	if a.Cap < minCap {
		return a, s.problem(at.child("cap"), "a cap of %d tokens leaves no room for a verdict", a.Cap).hint("use 50 or more")
	}
	if len(a.Target) == 0 {
		a.Target = role.Target
	}
	if len(a.Target) != 2 || a.Target[0] < 0 || a.Target[0] > a.Target[1] {
		return a, s.problem(at.child("target"), "target must be two numbers, the lower first").hint("write `target: [400, 700]`")
	}
	if a.Target[1] > a.Cap {
		if s.origins.layerOf(at.child("target")) >= max(s.origins.layerOf(at.child("cap")), userLayer) {
			return a, s.problem(at.child("target"), "the target of %d tokens is above the cap of %d", a.Target[1], a.Cap).
				hint("raise `cap` or lower `target`")
		}
		// Only the cap was lowered, so the inherited target follows it down.
		a.Target = []int{min(a.Target[0], a.Cap/2), a.Cap * 7 / 8}
	}
	return a, nil
}

func (s *Settings) gateTriggersOf(advisor string) []Trigger {
	var served []Trigger
	for _, name := range sortedKeys(s.Gates) {
		if g := s.Gates[name]; g.Advisor == advisor && g.Trigger != "" && !slices.Contains(served, g.Trigger) {
			served = append(served, g.Trigger)
		}
	}
	return served
}
