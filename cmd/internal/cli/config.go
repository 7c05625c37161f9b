package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) configCommand() *cobra.Command {
	return group("config", "Show the settings", &cobra.Command{
		Use:     "show",
		Short:   "Show the settings and the model policy in force",
		Example: "  qa-orch config show --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := a.service.Policy()
			if err != nil {
				return err
			}
			return a.printSettings(cmd, policy)
		},
	})
}

func (a *app) printSettings(cmd *cobra.Command, policy config.Policy) error {
	settings := a.service.Settings
	value := struct {
		config.Settings
		Policy config.Policy `json:"model_policy"`
	}{settings, policy}
	return a.print(cmd, value, func(p *terminal.Printer) {
		rows := [][]any{
			{"data folder", settings.DataDir},
			{"cache folder", settings.CacheDir},
			{"session lease", settings.Lease()},
			{"most live sessions", settings.MaxSessions},
			{"model policy", settings.PolicyPath},
			{"mode", policy.Mode},
			{"executor", cmp.Or(policy.Executor, "none: reviews run only the rule checks")},
		}
		optional := func(name, value string) {
			if value != "" {
				rows = append(rows, []any{name, value})
			}
		}
		optional("server", settings.Server)
		optional("base URL", policy.BaseURL)
		optional("command", strings.Join(policy.Command, " "))
		optional("provider", policy.Provider)
		for _, stage := range policy.Stages() {
			optional(stage.Name+" model", *stage.Model)
			optional(stage.Name+" reasoning", *stage.Reasoning)
		}
		for _, model := range slices.Sorted(maps.Keys(policy.Prices)) {
			optional("price of "+model, policy.Prices[model].String())
		}
		p.Table("", rows)
	})
}
