package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine/history"
	"github.com/counsel/counsel/policies"
)

// filterFlags gives cmd the flags that pick consults.
func filterFlags(cmd *cobra.Command) *history.Filter {
	f, flags := &history.Filter{}, cmd.Flags()
	flags.StringSliceVar(&f.Triggers, "trigger", nil, "only these `triggers`, by id or number")
	flags.StringVar(&f.Advisor, "advisor", "", "only this `advisor`")
	flags.StringSliceVar(&f.Verdicts, "verdict", nil, "only these latest `verdicts`")
	flags.StringSliceVar(&f.States, "state", nil, "only these `states`")
	flags.StringVar(&f.Artifact, "artifact", "", "only this artifact `name`, folder or pattern with *")
	flags.StringVar(&f.Branch, "branch", "", "only this `branch`, or pattern with *")
	flags.StringVar(&f.Text, "text", "", "only consults in which all these `words` were said")
	flags.Var(timeFlag{at: &f.Since}, "since", "from this time on: 36h, 7d, 2w, 2026-03-01 or RFC 3339")
	flags.Var(timeFlag{at: &f.Until, endOfDay: true}, "until", "up to this time; a date counts in full")
	completeFlag(cmd, "trigger", policies.TriggerNames()...)
	completeFlag(cmd, "verdict", history.Verdicts()...)
	completeFlag(cmd, "state", history.States()...)
	return f
}

// timeFlag reads a moment, or how long ago it was.
type timeFlag struct {
	at       *time.Time
	endOfDay bool
}

func (timeFlag) Type() string   { return "time" }
func (timeFlag) String() string { return "" }

func (f timeFlag) Set(text string) (err error) {
	*f.at, err = parseTime(text, time.Now(), f.endOfDay)
	return err
}

func parseTime(text string, now time.Time, endOfDay bool) (time.Time, error) {
	text = strings.TrimSpace(text)
	switch text = strings.TrimSuffix(text, " ago"); strings.ToLower(text) {
	case "today":
		text = now.Format(time.DateOnly)
	case "yesterday":
		text = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		if endOfDay {
			day = day.AddDate(0, 0, 1)
		}
		return day, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if n, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16); err == nil && strings.HasSuffix(text, unit) {
			return now.AddDate(0, 0, -int(n)*days), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, errors.New("give an age such as 90m, 36h, 7d or 2w, a date such as 2026-03-01, or an RFC 3339 time")
}
