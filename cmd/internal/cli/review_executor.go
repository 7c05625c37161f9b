package cli

import (
	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/routing"
)

// executorFlags choose who reads the change.
type executorFlags struct{}

func (f *executorFlags) add(*cobra.Command) {}

// review returns the id of the stored review, also beside an error. It is empty where there is none to print.
func (f *executorFlags) review(cmd *cobra.Command, a *app, change core.ChangeRequest, route routing.Route, _ []string) (string, error) {
	return a.service.Check(cmd.Context(), change, route)
}
