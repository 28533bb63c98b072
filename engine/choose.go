package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors"
	"github.com/counsel/counsel/engine/internal/consult"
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

func (e *Engine) choose(ctx context.Context, q *inquiry) (pick, error) {
	if err := e.checkAdvisorName(ctx, q); err != nil {
		return pick{}, err
	}
	policy, name, reason := &q.settings.Policy, q.trigger.Role(), "the default for the trigger"
	serving := advisors.Serving(policy, q.trigger)
	if q.gate != nil {
		policy, name, reason = q.gate.policy, q.gate.gate().Advisor, "the gate's advisor"
		serving = []string{name}
	}
	if q.Advisor != "" {
		name, _ = q.settings.AdvisorNamed(q.Advisor)
		if reason = "named by the caller"; !slices.Contains(serving, name) {
			return pick{}, wrongAdvisor(fmt.Sprintf("%s does not serve %s here; %s does", name, q.trigger, strings.Join(serving, " or ")))
		}
	}
	return pick{advisor: advisors.Named(policy, name), choice: &consult.Choice{Reason: reason}}, nil
}

func (e *Engine) checkAdvisorName(_ context.Context, q *inquiry) error {
	if _, known := q.settings.AdvisorNamed(q.Advisor); known || q.Advisor == "" {
		return nil
	}
	return badInput("unknown_advisor", "unknown advisor %q", q.Advisor).WithHint("%s", policies.Choices(q.Advisor, advisors.Names(&q.settings.Policy)))
}
