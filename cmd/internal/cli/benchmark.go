package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/core/benchmark/corpus"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) benchmarkCommand() *cobra.Command {
	return group("benchmark", "Measure review quality against gold findings",
		a.benchmarkImportCommand(), a.benchmarkRunCommand(), a.benchmarkScoreCommand(),
		a.benchmarkReliabilityCommand(), a.benchmarkCompareCommand(), a.benchmarkGateCommand())
}

func (a *app) benchmarkImportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "import martian|aacr|reviewbench PATH",
		Short:   "Convert a public benchmark into a dataset, with its verdicts if it has any",
		Example: "  qa-orch benchmark import aacr ~/src/aacr-bench --output aacr",
		Args:    cobra.ExactArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return corpus.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			summary, err := corpus.Import(args[0], args[1], output)
			return show(a, cmd, summary, err, func(p *terminal.Printer, summary *corpus.Summary) {
				p.Printf("Wrote %s: %s, %s, %s\n", summary.Dataset, terminal.Count(summary.Cases, "case"),
					terminal.Count(summary.Gold, "gold finding"), terminal.Count(summary.FalseAlarms, "known false alarm"))
				if summary.Results != "" {
					p.Printf("Wrote %s: %s\n", summary.Results, terminal.Count(summary.Runs, "run"))
				}
			})
		},
	}
	requiredFlag(cmd, &output, "output", "the `folder` for dataset.json and results.json")
	return cmd
}

// onBenchmark gives cmd the flags that name a dataset and its results, and runs it on them.
func onBenchmark(cmd *cobra.Command, run func(*cobra.Command, *benchmark.Benchmark) error) *cobra.Command {
	var dataset, results string
	requiredFlag(cmd, &dataset, "dataset", "the dataset `file`")
	requiredFlag(cmd, &results, "results", "the results `file`")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		benchmark, err := benchmark.Load(dataset, results)
		if err != nil {
			return err
		}
		return run(cmd, benchmark)
	}
	return cmd
}

func requiredFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().StringVar(value, name, "", usage+" (required)")
	_ = cmd.MarkFlagRequired(name) // Fails only for a flag that does not exist.
}

func (a *app) benchmarkScoreCommand() *cobra.Command {
	var plot string
	cmd := &cobra.Command{
		Use:     "score",
		Short:   "Show precision, recall, time and tokens for each configuration",
		Example: "  qa-orch benchmark score --dataset dataset.json --results results.json --plot scores.svg",
	}
	cmd.Flags().StringVar(&plot, "plot", "", "draw precision against recall in this SVG `file`")
	return onBenchmark(cmd, func(cmd *cobra.Command, scored *benchmark.Benchmark) (err error) {
		scores := scored.Score()
		if plot != "" {
			err = scores.Plot(plot)
		}
		return show(a, cmd, scores, err, printScores)
	})
}

func (a *app) benchmarkReliabilityCommand() *cobra.Command {
	return onBenchmark(&cobra.Command{
		Use:     "reliability",
		Short:   "Show whether repeated reviews find the same gold",
		Example: "  qa-orch benchmark reliability --dataset dataset.json --results results.json",
	}, func(cmd *cobra.Command, scored *benchmark.Benchmark) error {
		return show(a, cmd, scored.Reliability(), nil, printReliability)
	})
}

func (a *app) benchmarkCompareCommand() *cobra.Command {
	var baseline, candidate, policyPath string
	cmd := &cobra.Command{
		Use:     "compare",
		Short:   "Set one configuration against another, on paired runs",
		Example: "  qa-orch benchmark compare --dataset dataset.json --results results.json --baseline large --candidate small",
	}
	requiredFlag(cmd, &baseline, "baseline", "the `id` of the configuration in use")
	requiredFlag(cmd, &candidate, "candidate", "the `id` of the configuration on trial")
	cmd.Flags().StringVar(&policyPath, "quality-policy", "", "a policy `file` that both have to meet")
	return onBenchmark(cmd, func(cmd *cobra.Command, scored *benchmark.Benchmark) (err error) {
		var policy *benchmark.Policy
		if cmd.Flags().Changed("quality-policy") {
			if policy, err = benchmark.LoadPolicy(policyPath); err != nil {
				return err
			}
		}
		comparison, err := scored.Compare(baseline, candidate, policy)
		if err != nil {
			return err
		}
		return cmp.Or(show(a, cmd, comparison, nil, printComparison), gateExit(comparison.Status))
	})
}

func (a *app) benchmarkGateCommand() *cobra.Command {
	var policyPath string
	var configurations []string
	cmd := &cobra.Command{
		Use:     "gate",
		Short:   "Hold results to a policy (experimental)",
		Long:    "Hold results to a policy (experimental).\nExits 1 if a threshold was missed, and 3 if the evidence is too thin to tell.",
		Example: "  qa-orch benchmark gate --dataset dataset.json --results results.json --policy policy.json",
	}
	requiredFlag(cmd, &policyPath, "policy", "the policy `file`")
	cmd.Flags().StringArrayVar(&configurations, "configuration", nil, "judge only this `id`; may be repeated (default: all)")
	return onBenchmark(cmd, func(cmd *cobra.Command, scored *benchmark.Benchmark) error {
		policy, err := benchmark.LoadPolicy(policyPath)
		if err != nil {
			return err
		}
		gate, err := scored.Gate(policy, configurations)
		if err != nil {
			return err
		}
		return cmp.Or(show(a, cmd, gate, nil, printGate), gateExit(gate.Status))
	})
}

func gateExit(status benchmark.Status) error {
	return cmp.Or(exitFailed.when(status == benchmark.Failed), exitIncomplete.when(status == benchmark.Blocked))
}
