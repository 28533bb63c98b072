package policies

import (
	"slices"
	"strconv"
	"strings"
)

// Trigger is the id of one of the eight conditions that admit a consult.
type Trigger string

// The canonical triggers, in the order of their numbers.
const (
	UnplannedChange Trigger = "unplanned-change"
	RepeatedFailure Trigger = "repeated-failure"
	Tradeoff        Trigger = "tradeoff"
	Disagreement    Trigger = "disagreement"
	Security        Trigger = "security"
	Schema          Trigger = "schema"
	Infra           Trigger = "infra"
	SymbolNotFound  Trigger = "symbol-not-found"
)

// Triggers lists the canonical triggers in the order of their numbers.
func Triggers() []Trigger {
	return []Trigger{UnplannedChange, RepeatedFailure, Tradeoff, Disagreement, Security, Schema, Infra, SymbolNotFound}
}

// TriggerNames lists the ids of the canonical triggers.
func TriggerNames() []string {
	var names []string
	for _, t := range Triggers() {
		names = append(names, string(t))
	}
	return names
}

// ParseTrigger reads a trigger's id, in any letter case, or its number.
func ParseTrigger(s string) (Trigger, bool) {
	s = strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(s)))
	for _, t := range Triggers() {
		if s == string(t) || s == strconv.Itoa(t.Number()) {
			return t, true
		}
	}
	return "", false
}

// Number is the trigger's number, from 1 to 8.
func (t Trigger) Number() int { return slices.Index(Triggers(), t) + 1 }

// Hard reports whether the trigger belongs to a gate that holds merges.
func (t Trigger) Hard() bool { return t == Security || t == Schema || t == Infra }

// Role is the advisor that the trigger goes to by default. A disagreement has
// none: it goes to a panel.
func (t Trigger) Role() string {
	switch t {
	case UnplannedChange:
		return "orchestrator"
	case RepeatedFailure:
		return "architect"
	case Tradeoff:
		return "critic"
	case Security:
		return "security"
	case Schema:
		return "dba"
	case Infra:
		return "ops"
	case SymbolNotFound:
		return "scout"
	default:
		return ""
	}
}
