package cli

import (
	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/pull"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// pullFlags choose a pull request, and allow posting to it.
type pullFlags struct{ request pull.Request }

// add comes after the flags that these exclude.
func (f *pullFlags) add(cmd *cobra.Command) {
	flags, site := cmd.Flags(), &f.request.Site
	flags.IntVar(&site.Number, "pr", 0, "review the pull or merge request with this `number`")
	flags.BoolVar(&f.request.Post, "post", false, "keep the request's comments and status up to date; in CI, this finds the request too")
	flags.StringVar((*string)(&site.Kind), "forge", "", "the forge's `kind`: github, gitlab, gitea or forgejo (default: by CI's variables or the remote origin)")
	flags.StringVar(&site.URL, "forge-url", "", "the forge's home `page` (default: CI's, or the remote's host)")
	flags.StringVar(&site.Repository, "forge-repo", "", "the request's repository, as `owner/name` (default: CI's, or the remote's)")
	for _, other := range []string{"base", "head", "commit", "uncommitted", "staged", "since"} {
		cmd.MarkFlagsMutuallyExclusive("pr", other)
		cmd.MarkFlagsMutuallyExclusive("post", other)
	}
	// The status speaks for the whole request.
	cmd.MarkFlagsMutuallyExclusive("post", "paths")
	cmd.MarkFlagsMutuallyExclusive("post", "dry-run")
}

// review has run review the pull request that the flags choose, or else the change as it is given.
func (f *pullFlags) review(cmd *cobra.Command, a *app, change core.ChangeRequest, threshold review.Threshold, run pull.ReviewFunc) (pull.Result, error) {
	given, request := cmd.Flags().Changed, f.request
	switch {
	case given("pr") && request.Site.Number <= 0:
		return pull.Result{}, fault.Errorf("--pr is %d; give the request's number", request.Site.Number)
	case given("pr") || request.Post:
		request.Change, request.Threshold, request.Run = change, threshold, run
		return pull.Review(cmd.Context(), a.service, request)
	case given("forge") || given("forge-url") || given("forge-repo"):
		return pull.Result{}, fault.Errorf("--forge, --forge-url and --forge-repo say where a pull request is; give --pr or --post with them")
	}
	runID, err := run(change)
	return pull.Result{RunID: runID}, err
}
