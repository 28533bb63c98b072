package mcpserver

import (
	"regexp"
	"strings"
	"sync"
)

// toolHints pairs the commands that the engine's hints name with the tool calls
// that do the same.
var toolHints = sync.OnceValue(func() (rules []hintRule) {
	for _, pair := range [][2]string{
		{"`counsel handoff (\\w+)`", "the handoff from consult_status(id=$1)"},
		{"`counsel show (\\w+)( --wait)?`", "consult_status(id=$1)"},
		{"`counsel (retry|defer) (\\w+)`", "consult_status(id=$2, action=$1)"},
		{"`counsel waive (\\w+) --risk NOTE`", "consult_status(id=$1, action=waive, risk=NOTE)"},
		{"`counsel answer (\\w+) --round (\\d+) --file REPLY`", "answer(id=$1, round=$2, reply=REPLY)"},
		{"`counsel rebut (\\w+) --reason R --evidence E`", "rebut(id=$1, reason=R, evidence=E)"},
		{"`counsel (consult|gate|check)`", "the $1 tool"},
		{"`counsel history`", "task(action=list, tags=[advisor-consult])"},
		{"`counsel task list`", "task(action=list)"},
		{"`counsel skills list`", "skill_list"},
		{"`counsel skills categories`", "list_skill_categories"},
		{"`counsel suggest`", "suggest_skills"},
		// A flag that is in no quoted command.
		{"^((?:[^`]|`[^`]*`)*)--(artifact|base|evidence|gate|head|module|name|option|question|reason|risk|symbol|trigger)\\b", "$1`$2`"},
	} {
		rules = append(rules, hintRule{regexp.MustCompile(pair[0]), pair[1]})
	}
	return rules
})

type hintRule struct {
	command *regexp.Regexp
	call    string
}

// forTools rewrites a hint for a caller that has tools, and maybe no shell. What
// it asks of the owner stays a command.
func forTools(hint string) string {
	ours, owners, found := strings.Cut(hint, "ask the owner")
	for _, rule := range toolHints() {
		for rule.command.MatchString(ours) {
			ours = rule.command.ReplaceAllString(ours, rule.call)
		}
	}
	if found {
		return ours + "ask the owner" + owners
	}
	return ours
}
