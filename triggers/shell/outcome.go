package shell

import (
	"slices"
	"strings"

	"github.com/counsel/counsel/triggers/streak"
)

// NoStatus is the exit status of a line whose host did not report one.
const NoStatus = -1

// Outcome says how the line's main command ended. Where the exit status is
// another command's, as in `go test | tail`, the output has to tell.
func (l Line) Outcome(status int, output string) streak.Outcome {
	main := l.Main()
	switch {
	case main.background:
		return streak.Unknown
	case main.Kind == streak.Search:
		return l.searchOutcome(main, status, output)
	case status == NoStatus:
		return streak.Unknown
	case main.masked && main.Kind == streak.Command && (status == 0 || status == 1 && among(searchers, l[len(l)-1].Program)):
		if reportsFailure(output) {
			return streak.Failure
		}
		return streak.Success
	case status == 0:
		return streak.Success
	default:
		return streak.Failure
	}
}

func (l Line) searchOutcome(main Command, status int, output string) streak.Outcome {
	told := !main.masked && status != NoStatus
	switch {
	case status > 1:
		return streak.Failure
	case told && status == 0:
		return streak.Success
	case told, strings.TrimSpace(output) == "":
		return streak.Miss
	case slices.ContainsFunc(l, func(c Command) bool { return c.Kind != streak.Search && !c.piped || c.Program == "wc" }):
		return streak.Unknown // The output may be another command's.
	default:
		return streak.Success
	}
}

// reportsFailure looks for the line with which common compilers and test runners
// say that they failed.
func reportsFailure(output string) bool {
	starts := []string{"FAIL", "--- FAIL", "ERROR ", "error:", "error[", "npm ERR!", "npm error", "make: ***", "panic:", "Traceback (most", "BUILD FAIL", "[ERROR]", "not ok "}
	for line := range strings.Lines(output[max(0, len(output)-maxLine):]) {
		line = strings.TrimSpace(line)
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) || strings.Contains(line, ": error") {
			return true
		}
		for _, summary := range []string{" failed", " failing", " failure"} {
			before, _, found := strings.Cut(line, summary)
			count := before[len(strings.TrimRight(before, "0123456789")):]
			if found && strings.Trim(count, "0") != "" {
				return true
			}
		}
	}
	return false
}
