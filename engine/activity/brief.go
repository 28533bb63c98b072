package activity

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/engine/skills"
	"github.com/counsel/counsel/triggers/change"
)

const (
	// maxPrompt is how much of a prompt is routed; the rest is pasted material.
	maxPrompt = 10_000
	// maxSkillID keeps a brief within 80 tokens, and an ambiguous one within 120.
	maxSkillID = 80
)

// Brief returns the line that names the skill for a prompt, or "" if none fits
// well. The prompt is neither stored nor sent anywhere.
func (a *Watcher) Brief(ctx context.Context, prompt string) (string, error) {
	prompt = strings.TrimSpace(prompt)
	if prompt = strings.ToValidUTF8(prompt[:min(len(prompt), maxPrompt)], ""); !isRequest(prompt) {
		return "", nil
	}
	settings, err := a.w.Settings()
	if err != nil || !settings.Hooks.Brief {
		return "", err
	}
	matches, err := skills.New((*project.Project)(a.w), skills.Offline()).Rank(ctx, prompt, 2)
	if err != nil {
		return "", err
	}
	high := settings.Skills.Bands.High
	var named []string
	for _, m := range matches {
		// Skills in a tie halve each other's confidence, however well both fit.
		if (m.Confidence >= high || m.Tied && m.Fit >= high) && len(m.Skill) <= maxSkillID {
			named = append(named, fmt.Sprintf("%s %.2f/%.2f", change.Word(change.Quote(m.Skill)), m.Confidence, m.Uncertainty))
		}
	}
	switch len(named) {
	case 0:
		return "", nil
	case 1:
		return "Advisor: live; use " + named[0] + " pass.", nil
	default:
		return "Advisor: live; ambiguous: " + strings.Join(named, " vs ") + " pass.", nil
	}
}

// isRequest is false for a slash command, for a short acknowledgement, and for a
// warning of ours that a host hands back as the next prompt.
func isRequest(prompt string) bool {
	first, _, _ := strings.Cut(prompt, " ")
	if strings.LastIndexByte(first, '/') == 0 || strings.HasPrefix(prompt, warningLead) {
		return false
	}
	const assent = " ahead continue cool do done fine go good got great it lgtm looks nice no ok okay on please proceed right sounds sure thank thanks that yeah yep yes you "
	words := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(assent, " "+word+" ") })
}
