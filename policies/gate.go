package policies

import (
	"regexp/syntax"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Gate holds a merge until its advisor has signed off on the files it covers.
type Gate struct {
	Trigger Trigger `json:"trigger"`
	Advisor string  `json:"advisor"`
	// Paths shut the gate, unless Exclude matches too.
	Paths   []string `json:"paths"`
	Exclude []string `json:"exclude"`
	// Content holds regular expressions. A changed line that matches one admits
	// a consult, but shuts no gate.
	Content []string `json:"content"`
	// ActiveFrom is the first stage at which the gate holds merges; empty means all.
	ActiveFrom string `json:"active_from"`
	Enabled    *bool  `json:"enabled,omitempty"`
	// Backends, if any, are the only ones whose LGTM is a sign-off.
	Backends []string `json:"backends"`
	// Question is the standing question of a sign-off review.
	Question string `json:"question"`
}

// IsEnabled reports whether the gate is in force at all.
func (g Gate) IsEnabled() bool { return g.Enabled == nil || *g.Enabled }

// GateNames lists the enabled gates in order.
func (p *Policy) GateNames() []string {
	return slices.DeleteFunc(sortedKeys(p.Gates), func(name string) bool { return !p.Gates[name].IsEnabled() })
}

// Active reports whether the gate holds merges at the policy's stage.
func (p *Policy) Active(g Gate) bool {
	return g.IsEnabled() && slices.Index(p.Stages, g.ActiveFrom) <= slices.Index(p.Stages, p.Stage)
}

func (s *Settings) checkStage() error {
	if len(s.Stages) == 0 {
		return s.problem(key{"stages"}, "there are no stages").hint("list at least one, or remove the key")
	}
	if s.Stage == "" {
		s.Stage = s.Stages[len(s.Stages)-1]
	}
	if !slices.Contains(s.Stages, s.Stage) {
		return s.problem(key{"stage"}, "unknown stage %q", s.Stage).hint(Choices(s.Stage, s.Stages))
	}
	return nil
}

func (s *Settings) checkGates() error {
	for _, name := range sortedKeys(s.Gates) {
		g, at := s.Gates[name], key{"gates", name}
		if !g.Trigger.Hard() {
			return s.problem(at.child("trigger"), "gate %q needs a trigger", name).hint("use security, schema or infra")
		}
		if g.Advisor == "" {
			g.Advisor = g.Trigger.Role()
		}
		advisor, ok := s.AdvisorNamed(g.Advisor)
		if !ok {
			return s.problem(at.child("advisor"), "unknown advisor %q", g.Advisor).hint(Choices(g.Advisor, sortedKeys(s.Advisors)))
		}
		g.Advisor = advisor
		if g.IsEnabled() && g.ActiveFrom != "" && !slices.Contains(s.Stages, g.ActiveFrom) {
			return s.problem(at.child("active_from"), "unknown stage %q", g.ActiveFrom).hint(Choices(g.ActiveFrom, s.Stages))
		}
		for i, glob := range g.Paths {
			if !doublestar.ValidatePattern(glob) {
				return s.problem(at.child("paths").index(i), "bad glob %q", glob).hint("close every [ and {")
			}
		}
		if s.origins.layerOf(at.child("content")) != defaultLayer {
			for i, rule := range g.Content {
				if _, err := syntax.Parse(rule, syntax.Perl); err != nil {
					return s.problem(at.child("content").index(i), "%v", err).hint("content rules are Go regular expressions")
				}
			}
		}
		s.Gates[name] = g
	}
	return nil
}
