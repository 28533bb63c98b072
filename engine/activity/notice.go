package activity

import (
	"fmt"
	"slices"

	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers/change"
	"github.com/counsel/counsel/triggers/rules"
	"github.com/counsel/counsel/triggers/streak"
)

// Notice is a trigger that has come to hold.
type Notice struct {
	Trigger string `json:"trigger"`
	Advisor string `json:"advisor"`
	Reason  string `json:"reason"`
	// Command requests the consult.
	Command string `json:"command"`

	// topic is what a run is told about only once.
	topic string
}

// String is the notice as the agent should read it.
func (n Notice) String() string {
	var advice string
	switch policies.Trigger(n.Trigger) {
	case policies.RepeatedFailure:
		advice = "Before another try, ask the %s for the root cause, adding --evidence with the failing output"
	case policies.SymbolNotFound:
		advice = "Before another search, ask the %s"
	case policies.UnplannedChange:
		advice = "Write down a plan, or have the %s check the approach"
	default:
		advice = "When these edits are complete, have the %s advisor review them"
	}
	return fmt.Sprintf("counsel: %s (trigger %s). %s:\n  %s", n.Reason, n.Trigger, fmt.Sprintf(advice, n.Advisor), n.Command)
}

// due lists the triggers that hold after a step. It reads the policy only if
// there may be one, since most calls are no edit and end no streak.
func (a *Watcher) due(step streak.Step, moved []streak.Streak) []Notice {
	var due []Notice
	for _, s := range moved {
		if s.Holds() {
			due = append(due, streakNotice(s))
		}
	}
	edited := step.Kind == streak.Edit && step.Outcome == streak.Success && len(step.Paths) > 0
	if len(due) == 0 && !edited {
		return nil
	}
	settings, err := a.w.Settings()
	if err != nil {
		return due // The command in a notice will say what is wrong with the policy.
	}
	if !settings.Hooks.Notices {
		return nil
	}
	if edited {
		due = append(due, gateNotices(&settings.Policy, step.Paths)...)
	}
	return due
}

func streakNotice(s streak.Streak) Notice {
	n := Notice{Trigger: string(s.Trigger), Advisor: s.Trigger.Role(), Reason: s.Reason(), topic: string(s.Trigger)}
	n.Command = "counsel consult --trigger " + n.Trigger
	switch s.Trigger {
	case policies.RepeatedFailure:
		n.Command += " --module " + change.Word(s.Subject) + " --question 'What is the root cause?'"
	case policies.SymbolNotFound:
		n.Command += " --symbol " + change.Word(s.Subject) + " --question 'Where is it defined?'"
	default:
		n.Command += " --question 'Is this the right approach?'"
		return n
	}
	// A later streak on the same subject is news again.
	n.topic += fmt.Sprint(" ", s.Since.UnixMicro(), " ", s.Subject)
	return n
}

func gateNotices(policy *policies.Policy, paths []string) []Notice {
	var notices []Notice
	for _, name := range policy.GateNames() {
		g := policy.Gates[name]
		covers := rules.New(g)
		i := slices.IndexFunc(paths, func(path string) bool {
			_, ok := covers.Path(path)
			return ok
		})
		if i >= 0 {
			notices = append(notices, Notice{
				Trigger: string(g.Trigger), Advisor: g.Advisor, topic: "gate " + name,
				Reason:  fmt.Sprintf("%s is in the %s gate", change.Quote(paths[i]), name),
				Command: fmt.Sprintf("counsel consult --trigger %s --gate %s --question 'Is this safe to merge?'", g.Trigger, change.Word(name)),
			})
		}
	}
	return notices
}
