package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/cmd/internal/hook"
	"github.com/counsel/counsel/engine/wiring"
)

func (a *app) hookCommand() *cobra.Command {
	// Any other status, or any other output, can block the agent.
	answer := func(text string, err error) error {
		_, _ = io.WriteString(a.Stdout, text)
		if err != nil {
			a.warn("counsel hook: %v", err)
		}
		return nil
	}
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer a hook of an agent host",
		Long: `Reads a hook's payload on stdin and answers in the host's own JSON. HOST is
claude, codex, gemini, cursor or opencode; "counsel init --agent HOST" makes the
host call this command.

On a prompt it names the skill that fits. After a tool it records the call, and
tells the agent when a trigger first holds. At a stop and before "git push" it
names the gates that are shut. It always exits 0; problems go to stderr.`,
		Example:            "  counsel hook claude < payload.json",
		ValidArgs:          wiring.Hosts(),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(hook.Answer(cmd.Context(), strings.Join(args, " "), a.Stdin, a.options()))
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return answer(hook.Nothing, err) })
	return cmd
}
