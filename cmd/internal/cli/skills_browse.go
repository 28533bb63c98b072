package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/counsel/counsel/engine/skills"
)

// descriptionWidth is how much of a description a table shows.
const descriptionWidth = 72

func (a *app) skillsListCommand() *cobra.Command {
	var filter skills.Filter
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the skills and subagents",
		Example: "  counsel skills list --search review --capability write",
		Args:    cobra.NoArgs,
		RunE: a.withSkills(func(ctx context.Context, lib *skills.Library, _ []string) error {
			listing, err := lib.List(ctx, filter)
			if err != nil {
				return err
			}
			return a.print(listing, func(out *printer) {
				var rows [][]string
				for _, s := range listing.Skills {
					rows = append(rows, []string{s.ID, s.Kind, s.Category, clip(s.Description, descriptionWidth)})
				}
				switch {
				case len(rows) > 0:
					out.table([]string{"ID", "KIND", "CATEGORY", "DESCRIPTION"}, rows)
				case filter == skills.Filter{}:
					noSkills(out)
				default:
					out.f("no skill passes the filter\n")
				}
			})
		}),
	}
	cmd.Flags().StringVar(&filter.Search, "search", "", "only those with this `text` in the name or description")
	cmd.Flags().StringVar(&filter.Capability, "capability", "", "only those that declare this capability")
	return cmd
}

func (a *app) skillsCategoriesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "categories",
		Short:   "List the categories, with the skills in each",
		Example: "  counsel skills categories",
		Args:    cobra.NoArgs,
		RunE: a.withSkills(func(ctx context.Context, lib *skills.Library, _ []string) error {
			categories, err := lib.Categories(ctx)
			if err != nil {
				return err
			}
			return a.print(categories, func(out *printer) {
				if len(categories) == 0 {
					noSkills(out)
					return
				}
				var rows [][]string
				for _, c := range categories {
					rows = append(rows, []string{c.Category, strconv.Itoa(c.Count), clip(strings.Join(c.Skills, ", "), descriptionWidth)})
				}
				out.table([]string{"CATEGORY", "COUNT", "SKILLS"}, rows)
			})
		}),
	}
}

func (a *app) skillsDetailCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "detail ID",
		Short:   "Print a skill with its instructions",
		Example: "  counsel skills detail systematic-debugging\n  counsel skills detail user:code-review --json",
		Args:    cobra.ExactArgs(1),
		RunE: a.withSkills(func(ctx context.Context, lib *skills.Library, args []string) error {
			d, err := lib.Detail(ctx, args[0])
			if err != nil {
				return err
			}
			return a.print(d, func(out *printer) {
				out.f("%s\n", out.bold(onOneLine(d.ID)))
				for _, field := range [][2]string{
					{"name", d.Name}, {"description", d.Description}, {"kind", d.Kind}, {"category", d.Category}, {"version", d.Version},
					{"capabilities", strings.Join(d.Capabilities, ", ")}, {"triggers", strings.Join(d.Triggers, ", ")}, {"path", d.Path},
				} {
					if field[1] != "" {
						out.f("%s %s\n", out.dim(field[0]+":"), onOneLine(field[1]))
					}
				}
				out.f("\n%s\n", strings.TrimSpace(d.Body))
			})
		}),
	}
}
