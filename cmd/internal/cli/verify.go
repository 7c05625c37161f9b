package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/verify"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) verifyCommand() *cobra.Command {
	var proofs proofFlags
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Recheck a review, a context or a packet against git",
		Long: `Recheck a review, a context or a packet against any clone that has its commits.
It needs no model and no network. It exits with 1 where the file is wrong, and names each place.`,
		Example: `  qa-orch reviews show last --json > review.json
  qa-orch verify review.json
  qa-orch verify --rerun -C ../another-clone review.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := proofs.site(cmd, a)
			if err != nil {
				return err
			}
			result, err := verify.File(cmd.Context(), a.service, a.repository, args[0], site)
			return cmp.Or(show(a, cmd, result, err, printVerification), exitFailed.when(err == nil && !result.Verified))
		},
	}
	cmd.Flags().BoolVar(&proofs.run, "rerun", false, "run the tests of the proofs again, in the sandbox")
	proofs.add(cmd)
	return cmd
}

func printVerification(p *terminal.Printer, result *verify.Result) {
	const shownFaults = 20
	verdict := terminal.Green.Of("Verified")
	if !result.Verified {
		verdict = terminal.Red.Of("Failed")
	}
	p.Printf("%v: the %s of %.12s to %.12s", verdict, result.Kind, result.BaseSHA, result.HeadSHA)
	if len(result.NotRerun) > 0 {
		p.Printf(", but its checks were not run again, as this machine lacks the same version of %s", strings.Join(result.NotRerun, ", "))
	}
	p.Printf("\n")
	var faults []string
	for _, fault := range result.Faults[:min(len(result.Faults), shownFaults)] {
		faults = append(faults, fault.String())
	}
	if more := len(result.Faults) - shownFaults; more > 0 {
		faults = append(faults, terminal.Count(more, "more fault")+"; --json lists them all")
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			p.Printf("\n%v\n", terminal.Bold.Of(title))
		}
		for _, item := range items {
			p.Block("  ", item)
		}
	}
	list("Wrong", faults)
	list("Proved", result.Proved)
	list("Not proved", result.NotProved)
}
