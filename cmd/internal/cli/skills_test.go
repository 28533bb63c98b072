package cli

import (
	"strings"
	"testing"

	"github.com/counsel/counsel/advisors/tokens"
	"github.com/counsel/counsel/engine/skills"
)

func TestARouteFitsInFiftyTokens(t *testing.T) {
	t.Parallel()
	for _, id := range []string{
		"pdf", "systematic-debugging", "kit:mhc-lqr-fjsp-13f", "茶园记录", "some-plugin:manufacturing-failure-reason-codebook-normalization",
	} {
		for _, action := range []skills.Action{skills.Load, skills.Compare} {
			var text strings.Builder
			printRoute(&printer{w: &text}, skills.Route{
				Skill: id, Confidence: 0.46, Band: skills.Medium, Ambiguous: true, Action: action, Command: "counsel skills detail " + id,
				Alternatives: []skills.Alternative{{Skill: id + "-2"}, {Skill: id + "-3"}, {Skill: id + "-4"}},
			})
			if n := tokens.Count(text.String()); n > 50 || !strings.HasPrefix(text.String(), id) {
				t.Errorf("%d tokens:\n%s", n, &text)
			}
		}
	}
}
