package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/authoring"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) profileCommand() *cobra.Command {
	return group("profile", "Write, share and install reviewer profiles",
		a.profileNewCommand(), a.profileBuildCommand(), a.profileTestCommand(),
		a.profilePushCommand(), a.profileInstallCommand(), a.profileAddCommand(), a.profileSyncCommand(), a.profileOutdatedCommand(), a.profileRemoveCommand(),
		a.profileListCommand(), a.profileShowCommand(),
	)
}

// profileList is the JSON of the commands that name several profiles.
type profileList struct {
	Profiles []catalog.Profile `json:"profiles"`
	Replaced []catalog.Profile `json:"replaced,omitempty"`
}

func (a *app) profileInstallCommand() *cobra.Command {
	var from catalog.Address
	cmd := &cobra.Command{
		Use:   "install SOURCE",
		Short: "Install a module or a ruleset, for every repository",
		Example: `  qa-orch profile install my_reviewer/my_reviewer.wasm
  qa-orch profile install oci://registry.example.com/team/my_reviewer:1.0.0
  qa-orch profile install https://example.com/my_reviewer.wasm --sha256 DIGEST`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			from.Source = args[0]
			file, err := catalog.Fetch(cmd.Context(), from)
			if err != nil {
				return err
			}
			before, unreadable := a.service.Catalog.Current() // Installing again is what mends a damaged profile.
			profiles, err := a.service.Catalog.Install(cmd.Context(), file)
			list := profileList{Profiles: profiles}
			for i := 0; i < len(profiles) && unreadable == nil; i++ {
				if old, found := before.Profile(profiles[i].ID); found && old.SHA256 != profiles[i].SHA256 {
					list.Replaced = append(list.Replaced, old)
				}
			}
			return show(a, cmd, list, err, func(p *terminal.Printer, _ profileList) {
				printProfiles(p, "Installed", profiles)
				printProfiles(p, "It replaces", list.Replaced)
			})
		},
	}
	addOrigin(cmd, &from)
	return cmd
}

func (a *app) profileSyncCommand() *cobra.Command {
	var options authoring.SyncOptions
	cmd := &cobra.Command{
		Use:     "sync",
		Short:   "Install the profiles that the repository's .qa-orch.yaml requires",
		Example: "  qa-orch profile sync\n  qa-orch profile sync --base origin/release",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.DataDir, options.Repository = a.service.Settings.DataDir, a.repository
			synced, err := authoring.Sync(cmd.Context(), a.service.Catalog, options)
			return show(a, cmd, synced, err, func(p *terminal.Printer, synced authoring.Synced) {
				printProfiles(p, "Installed", synced.Installed)
				printProfiles(p, "Already installed:", synced.Present)
				if len(synced.Installed)+len(synced.Present) == 0 {
					p.Printf("Commit %.12s requires no profiles in %s.\n", synced.Commit, config.RepositoryFile)
				}
				for _, module := range synced.Pending {
					p.Printf("Left out %s, which only the working tree requires. If you trust it, commit and use --base HEAD.\n", module.Source)
				}
			})
		},
	}
	addPlainHTTP(cmd, &options.PlainHTTP)
	cmd.Flags().StringVar(&options.Base, "base", "", "read the settings at this `ref` (default: the default branch)")
	return cmd
}

func (a *app) profileRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove ID",
		Short:   "Uninstall a profile; reviews that have started keep it",
		Example: "  qa-orch profile remove my_reviewer",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			wasRequired, err := a.service.Catalog.Remove(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(cmd, map[string]string{"removed": args[0]}, func(p *terminal.Printer) {
				if p.Printf("Removed %s.\n", args[0]); wasRequired {
					p.Printf("This was a copy that a repository requires. Its reviews are refused until you run `qa-orch profile sync` there.\n")
				}
			})
		},
	}
}

func (a *app) profileListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the built-in and installed profiles",
		Example: "  qa-orch profile list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := a.service.Catalog.Known()
			if err != nil {
				return err
			}
			everywhere, err := a.service.Catalog.Current()
			if err != nil {
				return err
			}
			return a.print(cmd, profileList{Profiles: set.Profiles()}, func(p *terminal.Printer) {
				rows := [][]any{terminal.Header("PROFILE", "VERSION", "MODULE", "FOCUS")}
				for _, profile := range set.Profiles() {
					module := profile.SHA256[:12]
					if profile.BuiltIn {
						module = "built-in"
					} else if !slices.Contains(everywhere.Modules(), profile.Module()) {
						module += " (where required)"
					}
					rows = append(rows, []any{profile.ID, profile.Version, module, profile.Focus})
				}
				p.Table("", rows)
			})
		},
	}
}

func (a *app) profileShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show a profile and its checklist",
		Example: "  qa-orch profile show security_reviewer",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := a.service.Catalog.Known()
			if err != nil {
				return err
			}
			profile, err := set.Lookup(args[0])
			return show(a, cmd, profile, err, printProfile)
		},
	}
}

func printProfiles(p *terminal.Printer, verb string, profiles []catalog.Profile) {
	for _, profile := range profiles {
		p.Printf("%s %v %s (sha256 %s)\n", verb, terminal.Bold.Of(profile.ID), profile.Version, profile.SHA256)
		if !profile.FitsRoute() {
			p.Printf("  Its checklist is longer than an MCP result, so an agent gets only its start. Shorten it to about 8,000 bytes.\n")
		}
	}
}

func printProfile(p *terminal.Printer, profile catalog.Profile) {
	p.Printf("%v (%s %s)\n", terminal.Bold.Of(profile.DisplayName), profile.ID, profile.Version)
	rows := [][]any{
		{"Focus", profile.Focus},
		{"Paths", cmp.Or(strings.Join(profile.Paths, " "), "all files")},
		{"Module", "sha256 " + profile.SHA256},
	}
	if !profile.ReportsFindings() {
		rows = append(rows, []any{"Findings", "reports none"})
	}
	if len(profile.DetailsSchema) > 0 {
		rows = append(rows, []any{"Details", plaintext.OneLine(string(profile.DetailsSchema))})
	}
	if len(profile.SettingsSchema) > 0 {
		rows = append(rows, []any{"Settings", plaintext.OneLine(string(profile.SettingsSchema))})
	}
	p.Table("  ", rows)
	p.Printf("\n")
	p.Block("", profile.Checklist)
}
