package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine/project"
	"github.com/counsel/counsel/engine/setup"
)

func (a *app) keyCommand() *cobra.Command {
	var opts setup.KeyOptions
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Create a signing key, and print its allowed_signers line",
		Long: `Print the line that lists your signing key in .counsel/allowed_signers. If you
have no key, an Ed25519 one is made first, at the signing_key setting or beside
your user config. An existing key is never replaced.`,
		Example: `  counsel key >> .counsel/allowed_signers
  COUNSEL_SIGNING_KEY=~/.ssh/id_ed25519 counsel key --name owner@example.com --override`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			key, err := setup.EnsureKey(ctx, p, opts)
			if err != nil {
				return err
			}
			return a.print(key, func(out *printer) {
				if key.Created {
					a.printer(a.Stderr).f("created %s (%s)\n", key.Path, key.Fingerprint)
				}
				out.f("%s\n", key.Line)
			})
		}),
	}
	cmd.Flags().StringVar(&opts.Name, "name", "", "`who` the key belongs to (default git's user.email)")
	cmd.Flags().BoolVar(&opts.Override, "override", false, "list the key for overrides too")
	return cmd
}
