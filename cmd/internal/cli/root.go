package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/policies"
)

func (a *app) root() *cobra.Command {
	root := parent(&cobra.Command{
		Use:   "counsel",
		Short: "An escalation router for coding agents",
		Long: `counsel makes an agent's consults rare, bounded and on record. It admits a
consult only on a canonical trigger, caps it by tokens and three rounds, logs
every transition, and holds a merge until the right specialist has signed off.

Exit status: 0 go ahead, 1 failure, 3 blocked, 4 rejected, 5 waiting for an
answer, 6 escalated to the owner, 64 bad input, 69 newer store, 75 try again.`,
		Example: `  counsel consult --trigger tradeoff --option "poll" --option "webhook" --question "Which, for 50 events a day?"
  counsel gate
  counsel skills route "fix a bug"`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmd.ValidateRequiredFlags(); err != nil {
				return err
			}
			err := cmd.ValidateFlagGroups()
			a.running = err == nil
			return err
		},
	})
	if len(a.Args) > 0 && a.Args[0] == "--version" {
		a.Args = append([]string{"version"}, a.Args[1:]...)
	}
	root.SetArgs(append([]string{}, a.Args...))
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)

	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON value on stdout")
	flags.BoolVar(&a.trusted, "trusted", false, "act as a maintainer (also COUNSEL_TRUSTED=1)")
	flags.StringVarP(&a.dir, "dir", "C", "", "work as if started in this `directory`")
	flags.StringVar(&a.store, "store", "", "use this store, a `path` or a postgres:// URL (also COUNSEL_STORE)")

	a.addCommands(root)
	return root
}

// parent makes cmd a command that only holds others: alone it prints its help,
// and with an unknown name it fails, where cobra would exit 0.
func parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if strings.ContainsAny(args[0], "{ \n") { // It may be a prompt, which no message repeats.
			return usageError(cmd, "the command must come before its arguments")
		}
		var names []string
		for _, c := range cmd.Commands() {
			if c.IsAvailableCommand() {
				names = append(names, c.Name())
			}
		}
		return fault.New(fault.Input, "usage", "unknown command %q for %s", args[0], cmd.CommandPath()).
			WithHint("%s", policies.Choices(args[0], names))
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

// completeFlag offers fixed values for a flag in the shell.
func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// The only error is a flag that does not exist, which costs a completion.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
