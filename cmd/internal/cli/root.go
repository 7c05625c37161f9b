package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "qa-orch",
		Short: "Make AI code review checkable",
		Long:  "Make AI code review checkable.\n\nWith no command, qa-orch serves MCP on stdin and stdout, as 'qa-orch mcp' does.",
		Example: `  qa-orch review --uncommitted
  qa-orch mcp install claude
  qa-orch tests import junit.xml && qa-orch tests failing`,
		Version:           version(),
		PersistentPreRunE: a.open,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetFlagErrorFunc(plainFlagError)
	root.PersistentFlags().StringVarP(&a.repository, "repository", "C", "", "a `folder` in the repository (default: the current one)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	a.serveMCP(root)
	root.AddCommand(
		a.reviewCommand(),
		a.reviewsCommand(),
		a.proveCommand(),
		a.dismissCommand(),
		a.fixCommand(),
		a.hookCommand(),
		a.mcpCommand(),
		a.verifyCommand(),
		a.testsCommand(),
		a.rulesCommand(),
		a.profileCommand(),
		a.evidenceCommand(),
		a.repoCommand(),
		a.serveCommand(),
		a.tokenCommand(),
		a.accountCommand(),
		a.benchmarkCommand(),
		a.setupCommand(),
		a.configCommand(),
		a.doctorCommand(),
	)
	return root
}

// plainFlagError says what a flag takes, in place of strconv's words.
func plainFlagError(_ *cobra.Command, err error) error {
	bad, isParse := errors.AsType[*strconv.NumError](err)
	if !isParse {
		return err
	}
	advice := "give a whole number in digits alone, such as 12"
	switch {
	case errors.Is(bad, strconv.ErrRange):
		advice = "give a smaller number"
	case bad.Func == "ParseBool":
		advice = "give true or false"
	case bad.Func == "ParseFloat":
		advice = "give a number, such as 1.5"
	}
	return errors.New(strings.Replace(err.Error(), bad.Error(), advice, 1))
}
