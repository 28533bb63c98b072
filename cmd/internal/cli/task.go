package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine"
)

func (a *app) taskCommand() *cobra.Command {
	return parent(&cobra.Command{
		Use:     "task",
		Short:   "Work with tasks; every dispatched consult is one",
		Example: "  counsel task list --tag advisor-consult --status doing",
	}, a.taskListCommand(), a.taskShowCommand(), a.taskCreateCommand(), a.taskUpdateCommand())
}

func (a *app) taskListCommand() *cobra.Command {
	var f engine.TaskFilter
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List tasks, the last updated first",
		Example: "  counsel task list --tag tradeoff --status done",
		Args:    cobra.NoArgs,
		RunE: a.inEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			tasks, err := e.Tasks(ctx, f)
			if err != nil {
				return err
			}
			return a.print(tasks, func(out *printer) {
				var rows [][]string
				for _, t := range tasks {
					rows = append(rows, []string{t.ID, string(t.Status), clip(t.Title, 60), strings.Join(t.Tags, ",")})
				}
				out.table([]string{"ID", "STATUS", "TITLE", "TAGS"}, rows)
			})
		}),
	}
	cmd.Flags().StringVar(&f.Tag, "tag", "", "only tasks with this tag")
	cmd.Flags().IntVar(&f.Limit, "limit", 0, "at most this many tasks")
	addStatusFlag(cmd, &f.Status)
	return cmd
}

func addStatusFlag(cmd *cobra.Command, status *engine.TaskStatus) {
	cmd.Flags().StringVar((*string)(status), "status", "", "todo, doing, blocked, done or cancelled")
	completeFlag(cmd, "status", "todo", "doing", "blocked", "done", "cancelled")
}

func (a *app) taskShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Aliases: []string{"get"},
		Short:   "Print a task with its body",
		Example: "  counsel task show k3v7q2",
		Args:    oneID,
		RunE: a.inEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.printTask(e.Task(ctx, args[0]))
		}),
	}
}

func (a *app) taskCreateCommand() *cobra.Command {
	var edit engine.TaskEdit
	cmd := &cobra.Command{
		Use:     "create [TITLE]",
		Short:   "Record a task of your own",
		Example: `  counsel task create --title "Backfill order totals" --tag billing`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.inEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if len(args) == 1 {
				edit.Title = args[0]
			}
			return a.printTask(e.CreateTask(ctx, edit))
		}),
	}
	addEditFlags(cmd, &edit)
	return cmd
}

func (a *app) taskUpdateCommand() *cobra.Command {
	var edit engine.TaskEdit
	cmd := &cobra.Command{
		Use:     "update ID",
		Short:   "Change a task; that of a consult only takes notes",
		Example: `  counsel task update k3v7q2 --note "Fixes applied in 4f9a467"`,
		Args:    oneID,
		RunE: a.inEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.printTask(e.UpdateTask(ctx, args[0], edit))
		}),
	}
	addEditFlags(cmd, &edit)
	cmd.Flags().StringVar(&edit.Note, "note", "", "append a note to the body")
	return cmd
}

func addEditFlags(cmd *cobra.Command, edit *engine.TaskEdit) {
	cmd.Flags().StringVar(&edit.Title, "title", "", "the title")
	cmd.Flags().StringVar(&edit.Body, "body", "", "the body")
	cmd.Flags().StringSliceVar(&edit.Tags, "tag", nil, "a tag (repeatable)")
	addStatusFlag(cmd, &edit.Status)
}

func (a *app) printTask(t *engine.Task, err error) error {
	if err != nil {
		return err
	}
	return a.print(t, func(out *printer) {
		out.f("%s\n%s\n", out.bold(t.Title), out.dim(strings.Join(append([]string{"task " + t.ID, string(t.Status)}, t.Tags...), " · ")))
		if t.Body != "" {
			out.f("\n%s\n", t.Body)
		}
	})
}
