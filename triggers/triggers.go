// Package triggers decides whether one of the canonical conditions holds. It
// does no I/O: its sub-packages gather the facts.
//
// It is not part of the Go API that counsel offers; use package engine.
package triggers

import (
	"fmt"

	"github.com/counsel/counsel/policies"
)

// The least that makes a counted trigger hold.
const (
	MinFiles    = 2
	MinFailures = 3
	MinOptions  = 2
	MinMinutes  = 5
	MinMisses   = 2
)

// Evidence says how counsel knows that a trigger holds.
type Evidence string

// The kinds of evidence.
const (
	Observed Evidence = "observed" // seen in git, the artifact, the log or recorded activity
	Claimed  Evidence = "claimed"  // only the caller says so
)

// Count is a number as counsel saw it, and as the caller gives it.
type Count struct{ Observed, Claimed int }

// Touch is a gate's rule matching something.
type Touch struct {
	Reason   string
	Evidence Evidence
}

// Facts are what a trigger is judged on. Only those of the trigger in question
// need to be filled in.
type Facts struct {
	Files    Count
	Planned  bool
	Module   string
	Failures Count
	Options  int
	Minutes  *float64
	Verdict  bool // the artifact has one
	Touch    *Touch
	Symbol   string
	Misses   Count
}

// Outcome says whether a trigger holds, and why or why not.
type Outcome struct {
	Holds    bool
	Reason   string
	Evidence Evidence
}

// Check judges a trigger on the facts.
func Check(t policies.Trigger, f Facts) Outcome {
	switch t {
	case policies.UnplannedChange:
		if f.Planned {
			return Outcome{Reason: "the change has a plan"}
		}
		return f.Files.reaches(MinFiles, "files changed with no plan")
	case policies.RepeatedFailure:
		if f.Module == "" {
			return Outcome{Reason: "no --module says what keeps failing"}
		}
		return f.Failures.reaches(MinFailures, "failures in a row on "+f.Module)
	case policies.Tradeoff:
		if f.Minutes != nil && *f.Minutes < MinMinutes {
			return Outcome{Reason: fmt.Sprintf("%g minutes spent on the choice, and the trigger needs %d", *f.Minutes, MinMinutes)}
		}
		return Count{Claimed: f.Options}.reaches(MinOptions, "distinct options")
	case policies.Disagreement:
		if !f.Verdict {
			return Outcome{Reason: "the artifact has no verdict to disagree with"}
		}
		return Outcome{Holds: true, Reason: "the artifact has a verdict", Evidence: Observed}
	case policies.SymbolNotFound:
		if f.Symbol == "" {
			return Outcome{Reason: "no --symbol says what was not found"}
		}
		return f.Misses.reaches(MinMisses, "searches that missed "+f.Symbol)
	}
	if f.Touch == nil {
		return Outcome{Reason: fmt.Sprintf("no path or content rule of a %s gate matches", t)}
	}
	return Outcome{Holds: true, Reason: f.Touch.Reason, Evidence: f.Touch.Evidence}
}

func (c Count) reaches(least int, what string) Outcome {
	switch {
	case c.Observed >= least:
		return Outcome{Holds: true, Reason: fmt.Sprintf("%d %s", c.Observed, what), Evidence: Observed}
	case c.Claimed >= least:
		return Outcome{Holds: true, Reason: fmt.Sprintf("%d %s", c.Claimed, what), Evidence: Claimed}
	}
	return Outcome{Reason: fmt.Sprintf("%s: %d, and the trigger needs %d", what, max(c.Observed, c.Claimed), least)}
}

// Condition says in words when a trigger holds.
func Condition(t policies.Trigger) string {
	switch t {
	case policies.UnplannedChange:
		return "more than one file changed, and no --plan"
	case policies.RepeatedFailure:
		return "third failure in a row on one --module (recorded, or --failures N)"
	case policies.Tradeoff:
		return "two or more --option, and --minutes, if given, is at least 5"
	case policies.Disagreement:
		return "the artifact already has a verdict"
	case policies.Security:
		return "auth, personal data, secrets or crypto touched"
	case policies.Schema:
		return "schema, migration, row-level security or index touched"
	case policies.Infra:
		return "cluster, deploy, container or Flux touched"
	default:
		return "two searches missed one --symbol (recorded, or --misses N)"
	}
}
