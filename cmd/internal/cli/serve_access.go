package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/cmd/internal/server"
	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// onRegistry runs a command on the credentials in this machine's store. They would be of no use to another server that the settings name.
func (a *app) onRegistry(run func(context.Context, *cobra.Command, access.Registry, []string) error) func(*cobra.Command, []string) error {
	return a.onServer(func(ctx context.Context, cmd *cobra.Command, db store.Store, args []string) error {
		registry := access.Registry{Store: db}
		if a.service.Settings.Server != "" {
			if err := a.requireOwnServer(ctx, cmd, registry); err != nil {
				return err
			}
		}
		return run(ctx, cmd, registry, args)
	})
}

// requireOwnServer only warns of a server that does not answer, as one may not have been started yet.
func (a *app) requireOwnServer(ctx context.Context, cmd *cobra.Command, registry access.Registry) error {
	settings, place := a.service.Settings, server.StorePlace(a.service.Settings.DataDir)
	var refusal error
	err := registry.Lend(ctx, func(token string) {
		settings.Token = token
		if isKnown, err := team.NewClient(settings, nil).IsKnown(ctx); err != nil {
			terminal.New(cmd.ErrOrStderr()).Printf("qa-orch: the store in %s may be another server's: %v\n", place, err)
		} else if !isKnown {
			refusal = fault.Errorf("QA_ORCHESTRATOR_SERVER names %s, which does not use the store in %s; "+
				"run this with that server's data folder or database, or unset the variable", settings.Server, place)
		}
	})
	return cmp.Or(err, refusal)
}

func (a *app) tokenCommand() *cobra.Command {
	return group("token", "Make, list and revoke the tokens of this machine's server",
		a.tokenCreateCommand(), a.holdersCommand("token", "List the tokens", access.Registry.Tokens), &cobra.Command{
			Use:     "revoke TOKEN",
			Short:   "End a token at once, given its id, its name or itself",
			Example: "  qa-orch token revoke 3f9a1c77b0e2",
			Args:    cobra.ExactArgs(1),
			RunE: a.onRegistry(func(ctx context.Context, cmd *cobra.Command, registry access.Registry, args []string) error {
				revoked, err := registry.RevokeToken(ctx, args[0])
				return show(a, cmd, revoked, err, func(p *terminal.Printer, h access.Holder) { p.Printf("Revoked %s.\n", h.Name) })
			}),
		})
}

func (a *app) accountCommand() *cobra.Command {
	grant := &cobra.Command{
		Use:     "grant ACCOUNT --role ROLE",
		Short:   "Give an account a role, or with the role none take it away",
		Long:    "Gives an account a role. The role none takes away that of each --project, or with none named all of its roles, those in single projects too.",
		Example: "  qa-orch account grant ana --role viewer --project github.com/acme/shop",
		Args:    cobra.ExactArgs(1),
	}
	role, projects := roleFlags(grant)
	grant.RunE = a.onRegistry(func(ctx context.Context, cmd *cobra.Command, registry access.Registry, args []string) error {
		tellOfUnknownProjects(ctx, cmd, registry.Store, *projects)
		before, _ := registry.Accounts(ctx) // Grant meets the same error.
		account, err := registry.Grant(ctx, args[0], team.Role(*role), *projects)
		return show(a, cmd, account, err, func(p *terminal.Printer, h access.Holder) {
			p.Printf("%s: %s.\n", h.Name, h.Roles())
			if i := slices.IndexFunc(before, func(old access.Holder) bool { return old.ID == h.ID }); i >= 0 && len(before[i].Grants) > 0 {
				p.Printf("Before: %s.\n", before[i].Roles())
			}
		})
	})
	return group("account", "Give roles to those who sign in to this machine's server through OpenID Connect",
		a.holdersCommand("account", "List the accounts that have signed in", access.Registry.Accounts), grant)
}

// tellOfUnknownProjects catches a misspelt name, whose role would hold nowhere.
func tellOfUnknownProjects(ctx context.Context, cmd *cobra.Command, db store.Store, projects []string) {
	for _, name := range projects {
		if found, err := team.ListProjects.Call(ctx, team.Service{Store: db}, testhistory.Scope{Project: name}); err == nil && len(found.Projects) == 0 {
			terminal.New(cmd.ErrOrStderr()).Printf("The server has no project %q yet. A project is named by its origin, as in github.com/acme/shop.\n", name)
		}
	}
}

func roleFlags(cmd *cobra.Command) (role *string, projects *[]string) {
	role = cmd.Flags().String("role", "", "the `role`: viewer, contributor, writer or admin")
	_ = cmd.MarkFlagRequired("role")
	return role, cmd.Flags().StringArray("project", nil, "only in the project of this `name` or origin; may be repeated (default: in all)")
}

func (a *app) tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "create --role ROLE",
		Short:   "Print a new token, once",
		Example: "  qa-orch token create --role contributor --project github.com/acme/shop --name pull-requests --expires 90d",
		Args:    cobra.NoArgs,
	}
	role, projects := roleFlags(cmd)
	name := cmd.Flags().String("name", "", "a `name` for lists and the audit log")
	var life age
	cmd.Flags().Var(&life, "expires", "end it after this long, such as 90d or 12h; without it, it lasts until revoked")
	cmd.RunE = a.onRegistry(func(ctx context.Context, cmd *cobra.Command, registry access.Registry, _ []string) (err error) {
		if cmd.Flags().Changed("expires") && life == 0 {
			return fault.Errorf("--expires is 0; give a longer time, or leave it out for a token that lasts")
		}
		tellOfUnknownProjects(ctx, cmd, registry.Store, *projects)
		var created struct {
			Token string `json:"token"`
			access.Holder
		}
		if created.Token, created.Holder, err = registry.CreateToken(ctx, *name, team.Role(*role), *projects, time.Duration(life)); err != nil {
			return err
		}
		terminal.New(cmd.ErrOrStderr()).Printf("Made the token %s, for the server whose data is in %s: %s. It is not shown again.\n",
			created.ID, server.StorePlace(a.service.Settings.DataDir), created.Roles())
		return a.print(cmd, created, func(p *terminal.Printer) { p.Printf("%s\n", created.Token) })
	})
	return cmd
}

func (a *app) holdersCommand(kind, short string, list func(access.Registry, context.Context) ([]access.Holder, error)) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   short,
		Example: "  qa-orch " + kind + " list",
		Args:    cobra.NoArgs,
		RunE: a.onRegistry(func(ctx context.Context, cmd *cobra.Command, registry access.Registry, _ []string) error {
			holders, err := list(registry, ctx)
			if err != nil {
				return err
			}
			return a.print(cmd, map[string][]access.Holder{kind + "s": holders}, func(p *terminal.Printer) {
				rows := [][]any{terminal.Header("ID", "NAME", "ROLES", "MADE", "EXPIRES")}
				for _, h := range holders {
					expires := h.ExpiresAt.Local().Format(time.DateTime)
					if h.ExpiresAt.IsZero() {
						expires = "never"
					} else if h.Expired() {
						expires = "expired"
					}
					rows = append(rows, []any{h.ID, h.Name, h.Roles(), h.CreatedAt.Local().Format(time.DateOnly), expires})
				}
				p.Table("", rows)
			})
		}),
	}
}
