package cli

import (
	"github.com/spf13/cobra"

	"github.com/counsel/counsel/cmd/internal/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve consults, gates, tasks and skills as MCP tools on stdio",
		Long: `Speaks the Model Context Protocol on stdin and stdout until the host hangs up.
"counsel init --agent HOST" registers it.

Its caller is never trusted, whatever the flags and the environment say, and an
artifact's path cannot leave the project.`,
		Example: "  claude mcp add --scope project counsel -- counsel mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.project(cmd.Context()); err != nil {
				return err
			}
			return mcpserver.Serve(cmd.Context(), a.Stdin, a.Stdout, a.options())
		},
	}
}
