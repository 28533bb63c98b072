package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine"
	"github.com/counsel/counsel/engine/project"
)

func (a *app) checkCommand() *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List the triggers that hold now, each with its command",
		Long: `Lists the triggers that the current change and recorded activity make hold.
It calls no model, logs nothing, and exits 0 whether or not any holds.`,
		Example: "  counsel check\n  counsel check --base origin/release --json",
		Args:    cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			dues, err := engine.New(p).Holding(ctx, base)
			if err != nil {
				return err
			}
			return a.print(dues, func(out *printer) {
				if len(dues) == 0 {
					out.f("no trigger holds: no escalation needed\n")
				}
				for _, d := range dues {
					out.f("%s, for %s: %s\n  %s\n", out.bold(d.Trigger), d.Advisor, d.Reason, d.Command)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&base, "base", "", "compare with this `branch` (default: as for gate)")
	return cmd
}
