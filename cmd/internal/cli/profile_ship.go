package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/authoring"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func addPlainHTTP(cmd *cobra.Command, plain *bool) {
	cmd.Flags().BoolVar(plain, "plain-http", false, "use HTTP, for a registry on this machine")
}

func addOrigin(cmd *cobra.Command, from *catalog.Address) {
	cmd.Flags().StringVar(&from.SHA256, "sha256", "", "the `digest` that the file must have; required for an HTTPS URL")
	addPlainHTTP(cmd, &from.PlainHTTP)
}

// plainFlag is what a suggested command needs to reach the same registry.
func plainFlag(origin catalog.Address) string {
	if origin.PlainHTTP {
		return " --plain-http"
	}
	return ""
}

func (a *app) profilePushCommand() *cobra.Command {
	var to catalog.Address
	cmd := &cobra.Command{
		Use:     "push FILE oci://HOST/NAME:TAG",
		Short:   "Send a module or a ruleset to an OCI registry",
		Example: "  qa-orch profile push my_reviewer/my_reviewer.wasm oci://registry.example.com/team/my_reviewer:1.0.0",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			to.Source = args[1]
			pushed, err := authoring.Push(cmd.Context(), a.service.Catalog, args[0], to)
			return show(a, cmd, pushed, err, func(p *terminal.Printer, pushed authoring.Pushed) {
				printProfiles(p, "Pushed", pushed.Profiles)
				p.Printf("Manifest: %s\nRequire it in a repository with: qa-orch profile add %s%s\n", pushed.Manifest, pushed.Source, plainFlag(to))
			})
		},
	}
	addPlainHTTP(cmd, &to.PlainHTTP)
	return cmd
}

func (a *app) profileAddCommand() *cobra.Command {
	var from catalog.Address
	cmd := &cobra.Command{
		Use:     "add SOURCE",
		Short:   "Require a module or a ruleset in the repository's .qa-orch.yaml, by its digest",
		Example: "  qa-orch profile add oci://registry.example.com/team/my_reviewer:1.0.0\n  qa-orch profile add tools/my_reviewer.wasm",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			from.Source = args[0]
			added, err := authoring.Add(cmd.Context(), a.service.Catalog, a.repository, from)
			return show(a, cmd, added, err, func(p *terminal.Printer, added authoring.Added) {
				printProfiles(p, "Added", added.Profiles)
				p.Printf("Reviews use it once %s is merged. Colleagues then run: qa-orch profile sync%s\n", config.RepositoryFile, plainFlag(from))
			})
		},
	}
	addOrigin(cmd, &from)
	return cmd
}

type profileAges struct {
	Profiles []authoring.Age `json:"profiles"`
}

func (a *app) profileOutdatedCommand() *cobra.Command {
	var plainHTTP bool
	cmd := &cobra.Command{
		Use:     "outdated",
		Short:   "List newer tags of the artifacts that .qa-orch.yaml requires",
		Example: "  qa-orch profile outdated",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ages, err := authoring.Outdated(cmd.Context(), a.repository, plainHTTP)
			return show(a, cmd, profileAges{ages}, err, printAges)
		},
	}
	addPlainHTTP(cmd, &plainHTTP)
	return cmd
}

func printAges(p *terminal.Printer, ages profileAges) {
	if len(ages.Profiles) == 0 {
		p.Printf("%s requires nothing from a registry.\n", config.RepositoryFile)
	}
	for _, age := range ages.Profiles {
		var news []string
		if len(age.Newer) > 0 {
			news = append(news, "newer: "+strings.Join(age.Newer, ", "))
		}
		if age.Version == "" {
			news = append(news, "no version among the tags names this file")
		}
		if age.Moved {
			news = append(news, "the tag now names another file")
		}
		p.Printf("%s: %s\n", age.Source, cmp.Or(strings.Join(news, "; "), "no newer tag"))
	}
}
