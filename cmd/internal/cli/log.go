package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine/history"
	"github.com/counsel/counsel/engine/project"
)

var _ = register(groupHistory, (*app).logCommand, (*app).verifyCommand)

func (a *app) logCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "log [ID]",
		Short:   "Print every transition of a consult, or of the project",
		Example: "  counsel log k3v7q2\n  counsel log --json | jq '.[] | select(.event == \"escalate\")'",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			events := history.New(p).Log(ctx, strings.Join(args, ""))
			if a.json {
				return streamJSON(a, events)
			}
			out := a.printer(a.Stdout)
			for e, err := range events {
				if err != nil {
					return err
				}
				if printEvent(out, e); out.err != nil {
					break
				}
			}
			return out.err
		}),
	}
}

// streamJSON prints a sequence as one JSON list, without holding it in memory.
func streamJSON[T any](a *app, items iter.Seq2[T, error]) error {
	w := bufio.NewWriter(a.Stdout)
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	separator := "["
	for item, err := range items {
		if err != nil {
			return err
		}
		_, _ = w.WriteString(separator) // Flush reports a failed write.
		if separator = ","; enc.Encode(item) != nil {
			break
		}
	}
	if separator == "[" {
		_, _ = w.WriteString("[")
	}
	_, _ = w.WriteString("]\n")
	return w.Flush()
}

func printEvent(out *printer, e history.Event) {
	move := e.To
	if e.From != "" && e.From != e.To {
		move = e.From + " → " + e.To
	}
	out.f("%4d  %s  %s  r%d  %-9s  %-24s  %s\n", e.Seq, out.dim(e.Time.Local().Format(time.DateTime)), e.Consult, e.Round, e.Event, move, gloss(e))
}

// gloss picks from an event's data the few words that a reader wants.
func gloss(e history.Event) string {
	var d struct {
		Trigger, Question, Rebuttal, Evidence, Reason, Cause, Verdict, Seat, By, Path, Title, Note string

		Artifact struct{ Name string }
		Advisor  struct{ Name string }
		Seats    []struct{ Name string }
	}
	_ = json.Unmarshal(e.Data, &d) // A key of another shape only costs its words.
	var words []string
	switch e.Event {
	case "package":
		words = []string{"for", d.Advisor.Name}
	case "validate":
		words = []string{d.Reason, "(" + d.Evidence + ")"}
	case "return", "vote":
		words = []string{cmp.Or(d.Verdict, d.Cause), "from", cmp.Or(d.By, d.Seat)}
	default:
		for _, seat := range d.Seats {
			words = append(words, seat.Name)
		}
		if d.Trigger != "" && d.Rebuttal == "" {
			words = append(words, d.Trigger, d.Artifact.Name+":")
		}
		words = append(words, cmp.Or(d.Rebuttal, d.Question, d.Reason, d.Cause, d.Verdict, d.Path, d.Title, d.Note))
	}
	return clip(strings.Join(strings.Fields(strings.Join(words, " ")), " "), 120)
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		Short:   "Replay the log, and check that it is whole",
		Long:    "Replay the log against its hashes, the state machine and the stored states.\nIt exits 1 if an event was edited or is missing.",
		Example: "  counsel verify",
		Args:    cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			v, err := history.New(p).Verify(ctx)
			if err != nil {
				return err
			}
			err = a.print(v, func(out *printer) {
				if v.OK {
					out.f("%s %d events of %d consults replay to their stored states\n", out.green("ok:"), v.Events, v.Consults)
					return
				}
				for _, problem := range v.Problems {
					out.f("%s %s\n", out.red("damaged:"), problem)
				}
				out.f("hint: restore the store from a backup or an export\n")
			})
			if err != nil || v.OK {
				return err
			}
			return exit(1)
		}),
	}
}
