package policies

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// PolicyGate is the built-in gate over counsel's own files.
const PolicyGate = "policy"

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
	// KeepDefaults makes the three lists add to those of the default gate of the
	// same name, which they would otherwise replace.
	KeepDefaults bool `json:"keep_defaults,omitempty"`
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

// IsGateName reports whether name is safe as a folder and as a word in a command.
func IsGateName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && name[0] != '-' && strings.Trim(name, allowed) == ""
}

// StandingQuestion is what a gate of this trigger asks, unless it has its own.
func (t Trigger) StandingQuestion() string {
	switch t {
	case Security:
		return "Is this change safe to merge? Check authentication, authorization, secrets, personal data and the use of cryptography."
	case Schema:
		return "Is this change safe to run on a live database? Check data loss, locks, rollback, indexes and row-level security."
	case Infra:
		return "Is this change safe to deploy? Check blast radius, rollback, privileges, exposure and resource limits."
	default:
		return ""
	}
}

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
	if s.Stage = s.stageNamed(s.Stage); !slices.Contains(s.Stages, s.Stage) {
		return s.problem(key{"stage"}, "unknown stage %q", s.Stage).hint(Choices(s.Stage, s.Stages))
	}
	return nil
}

// stageNamed spells a stage as the list does, if it has it in any letter case.
func (p *Policy) stageNamed(name string) string {
	if i := slices.IndexFunc(p.Stages, func(s string) bool { return strings.EqualFold(s, name) }); i >= 0 && !slices.Contains(p.Stages, name) {
		return p.Stages[i]
	}
	return name
}

func (s *Settings) checkGates() error {
	builtin := sync.OnceValues(defaultGates)
	for _, name := range sortedKeys(s.Gates) {
		g, err := s.completeGate(name)
		if err != nil {
			return err
		}
		if err := s.checkRules(key{"gates", name}, g); err != nil {
			return err
		}
		if g.KeepDefaults {
			gates, err := builtin()
			if err != nil {
				return err
			}
			d, ok := gates[name]
			if !ok {
				return s.problem(key{"gates", name, "keep_defaults"}, "gate %q has no defaults to keep", name).hint("remove the key")
			}
			g.Paths, g.Exclude, g.Content = union(g.Paths, d.Paths), union(g.Exclude, d.Exclude), union(g.Content, d.Content)
		}
		s.Gates[name] = g
	}
	return nil
}

// defaultGates reads the lists that merging has replaced.
func defaultGates() (map[string]Gate, error) {
	const name = "defaults/gates.yaml"
	data, err := defaults.ReadFile(name)
	if err != nil {
		return nil, err
	}
	l := newLoader()
	if err := l.file(File{name, data}, defaultLayer); err != nil {
		return nil, err
	}
	s, err := l.merge(Sources{})
	if err != nil {
		return nil, err
	}
	return s.Gates, nil
}

func union(own, more []string) []string {
	return append(own, slices.DeleteFunc(slices.Clone(more), func(s string) bool { return slices.Contains(own, s) })...)
}

func (s *Settings) completeGate(name string) (Gate, error) {
	g, at := s.Gates[name], key{"gates", name}
	g.ActiveFrom = s.stageNamed(g.ActiveFrom)
	switch {
	case strings.EqualFold(name, PolicyGate):
		return g, s.problem(at, "the gate %q is built in, and has no settings", PolicyGate).hint("give your gate another name")
	case !IsGateName(name):
		return g, s.problem(at, "%q cannot name a gate", name).hint("use letters, digits, - and _: the name becomes a folder")
	case !g.Trigger.Hard():
		others := slices.DeleteFunc(sortedKeys(s.Gates), func(n string) bool { return !s.Gates[n].Trigger.Hard() })
		return g, s.problem(at.child("trigger"), "gate %q needs a trigger", name).
			hint("a new gate takes `trigger: security`, `schema` or `infra`; to change an existing gate, " + Choices(name, others))
	case g.IsEnabled() && g.ActiveFrom != "" && !slices.Contains(s.Stages, g.ActiveFrom):
		if s.origins.layerOf(at.child("active_from")) == defaultLayer {
			return g, s.problem(key{"stages"}, "gate %q is active from %q, which is not among the stages", name, g.ActiveFrom).
				hint("set gates." + name + ".active_from to one of your stages")
		}
		return g, s.problem(at.child("active_from"), "unknown stage %q", g.ActiveFrom).hint(Choices(g.ActiveFrom, s.Stages))
	}
	advisor, ok := s.AdvisorNamed(cmp.Or(g.Advisor, g.Trigger.Role()))
	if !ok {
		return g, s.problem(at.child("advisor"), "unknown advisor %q", g.Advisor).hint(Choices(g.Advisor, sortedKeys(s.Advisors)))
	}
	g.Advisor = advisor
	g.Question = cmp.Or(strings.TrimSpace(g.Question), g.Trigger.StandingQuestion())
	if s.origins.layerOf(at.child("paths")) != defaultLayer && s.origins.layerOf(at.child("exclude")) == defaultLayer {
		// The default exclusions trim the default paths. They must not cut holes
		// in a list that the project wrote.
		g.Exclude = []string{}
	}
	return g, nil
}

// checkRules skips the defaults, which a test checks, since every consult loads them.
func (s *Settings) checkRules(at key, g Gate) error {
	written := func(field string, list []string) []string {
		if s.origins.layerOf(at.child(field)) == defaultLayer {
			return nil
		}
		return list
	}
	for _, list := range []struct {
		field string
		globs []string
	}{{"paths", g.Paths}, {"exclude", g.Exclude}} {
		for i, glob := range written(list.field, list.globs) {
			if hint := globHint(glob); hint != "" {
				return s.problem(at.child(list.field).index(i), "bad glob %q", glob).hint(hint)
			}
		}
	}
	for i, rule := range written("content", g.Content) {
		if _, err := syntax.Parse(rule, syntax.Perl); err != nil {
			return s.problem(at.child("content").index(i), "%v", err).hint("content rules are Go regular expressions")
		}
	}
	return nil
}
