package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) reviewsCommand() *cobra.Command {
	return group("reviews", "List, show and remove stored reviews",
		a.reviewsListCommand(), a.reviewsShowCommand(), a.reviewsDeleteCommand(), a.reviewsPruneCommand())
}

func (a *app) reviewsListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the reviews from the command line and from MCP, newest first",
		Long:  "List the reviews from the command line and from MCP, newest first.\n\nWith --repository, a folder or a name from the list, only that repository's are listed.",
		Example: `  qa-orch reviews list --limit 5
  qa-orch reviews list --repository . --branch main`,
		Args: cobra.NoArgs,
	}
	limit := cmd.Flags().Int("limit", 50, "list this many at most; 0 lists all")
	branch := cmd.Flags().String("branch", "", "list only the reviews of this `branch`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		filter := session.Filter{Repository: a.repository, Branch: *branch}
		list, err := a.service.ListReviews(cmd.Context(), filter, "", *limit)
		return show(a, cmd, list, err, func(p *terminal.Printer, list core.ReviewList) {
			if len(list.Sessions) == 0 && filter != (session.Filter{}) {
				p.Printf("No stored review is of that repository and branch.\n")
				return
			} else if len(list.Sessions) == 0 {
				p.Printf("No review is stored. 'qa-orch review' makes one.\n")
				return
			}
			rows := [][]any{terminal.Header("RUN", "STARTED", "STATUS", "FINDINGS", "REPOSITORY", "BRANCH", "CHANGE")}
			for _, s := range list.Sessions {
				rows = append(rows, []any{s.RunID, s.CreatedAt.Local().Format("2006-01-02 15:04"), s.Status, s.Findings, s.Repository, s.Branch, s.Compared})
			}
			p.Table("", rows)
			if list.NextCursor != "" {
				p.Printf("There are older ones; --limit 0 lists all.\n")
			}
		})
	}
	return cmd
}

func (a *app) reviewsShowCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "show RUN|FILE",
		Short: "Print a review, given its file, its id, the start of its id, or \"last\" for this branch's",
		Example: `  qa-orch reviews show last
  qa-orch reviews show qar-3f2a --format sarif
  qa-orch reviews show review.json --output review.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.service.Recall(cmd.Context(), args[0], a.repository)
			if err = cmp.Or(output.check(a.json), err); err == nil {
				err = output.write(cmd, result)
			}
			return err
		},
	}
	output.add(cmd)
	return cmd
}

func (a *app) reviewsDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "delete RUN...",
		Short:   "Delete reviews for good",
		Example: "  qa-orch reviews delete qar-3f2a",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			runIDs, err := a.service.DeleteReviews(cmd.Context(), names, a.repository)
			return show(a, cmd, deleted{runIDs}, err, printDeleted)
		},
	}
}

func (a *app) reviewsPruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prune",
		Short:   "Delete this machine's old reviews, and the snapshots and modules that none needs",
		Example: "  qa-orch reviews prune --older-than 7d",
		Args:    cobra.NoArgs,
	}
	olderThan := 30 * day
	cmd.Flags().Var(retain(&olderThan), "older-than", "delete the reviews that started longer ago, unless they are live")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		runIDs, err := a.service.Sessions.Prune(cmd.Context(), olderThan)
		if a.service.Team != nil {
			cmd.PrintErrln("qa-orch: the server's reviews stay; 'reviews delete' and 'serve --retain' remove those")
		}
		return show(a, cmd, deleted{runIDs}, err, printDeleted)
	}
	return cmd
}

type deleted struct {
	RunIDs []string `json:"deleted"`
}

func printDeleted(p *terminal.Printer, d deleted) {
	p.Printf("Deleted %s.\n", terminal.Count(len(d.RunIDs), "review"))
}
