package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/cmd/internal/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the build",
		Example: "  counsel version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			b := version.Get()
			return a.print(b, func(out *printer) {
				out.f("counsel %s (commit %.12s, %s, %s)\n", b.Version, cmp.Or(b.Commit, "unknown"), b.Go, b.Platform)
			})
		},
	}
}
