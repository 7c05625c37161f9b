package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/inspect"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

func (a *app) evidenceCommand() *cobra.Command {
	return group("evidence", "Run the evidence steps one at a time", a.packCommand(), a.readCommand(), a.discoverCommand(), a.chunksCommand(), a.buildContextCommand())
}

func (a *app) packCommand() *cobra.Command {
	var flags changeFlags
	var profile string
	var sliceBytes int
	cmd := &cobra.Command{
		Use:   "pack",
		Short: "Print the packets that reviewers of a change are shown",
		Example: `  qa-orch evidence pack --base main
  qa-orch evidence pack --commit HEAD --profile pr_test_analyzer --json > packet.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := flags.request(a.repository)
			if err != nil {
				return err
			}
			packed, err := inspect.Pack(cmd.Context(), a.service.Gatherer(), request, profile, sliceBytes)
			return show(a, cmd, packed, err, printPacked)
		},
	}
	flags.addSelection(cmd)
	flags.addInputs(cmd)
	cmd.Flags().StringVar(&profile, "profile", "", "choose the optional text for this `profile` (default: for all)")
	cmd.Flags().IntVar(&sliceBytes, "slice-bytes", pack.DefaultSliceBytes, "the most `bytes` in one packet")
	return cmd
}

func printPacked(p *terminal.Printer, packed *inspect.Packed) {
	p.Printf("%v\n", terminal.Bold.Of("== "+packed.Change.Compared))
	if len(packed.Slices) == 0 {
		p.Printf("Nothing to pack: %s.\n", cmp.Or(packed.NothingToReview, "no changed file is readable"))
	}
	for i, slice := range packed.Slices {
		p.Printf("%v\n", terminal.Bold.Of(fmt.Sprintf("== slice %d of %d (%s, %d bytes)", i+1, len(packed.Slices), terminal.Count(len(slice.Paths), "file"), slice.Bytes)))
		printSections(p, slice.Sections)
	}
}

func printSections(p *terminal.Printer, sections []pack.Section) {
	for _, section := range sections {
		header, body, _ := strings.Cut(section.Text, "\n")
		p.Printf("%v\n", terminal.Blue.Of(header))
		for line := range strings.Lines(body) {
			p.Printf("%s\n", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
}

func (a *app) readCommand() *cobra.Command {
	var flags changeFlags
	var bytes int
	cmd := &cobra.Command{
		Use:   "read REF...",
		Short: "Look up code at a change's commits, as a reviewer can",
		Long:  "Look up code at a change's commits, as a reviewer can. A REF is one of:\n" + evidence.LookupForms + ".",
		Example: `  qa-orch evidence read def:Cart.total uses:roundUp
  qa-orch evidence read --commit HEAD log:shop/price.go:10-40`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, refs []string) error {
			flags.change.Repository = a.repository
			answered, err := inspect.Read(cmd.Context(), a.service.Sessions.Sources, flags.change.Selection, refs, bytes)
			err = show(a, cmd, answered, err, func(p *terminal.Printer, answered *inspect.Answered) {
				for _, answer := range answered.Answers {
					printSections(p, answer.Sections)
				}
			})
			if err != nil {
				return err
			}
			return answered.Refused
		},
	}
	flags.addSelection(cmd)
	cmd.Flags().IntVar(&bytes, "max-bytes", lookup.DefaultBytes, "the most `bytes` in the answer to one REF")
	return cmd
}

func (a *app) discoverCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use:     "discover",
		Short:   "List the callers, definitions and tests that bear on a change",
		Example: "  qa-orch evidence discover --base main",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.change.Repository = a.repository
			found, err := inspect.Discover(cmd.Context(), a.service.Sessions.Sources, flags.change.Selection)
			return show(a, cmd, found, err, printDiscovered)
		},
	}
	flags.addSelection(cmd)
	return cmd
}

func printDiscovered(p *terminal.Printer, found *inspect.Discovered) {
	p.Printf("%s\n", found.Change.Compared)
	var rows [][]any
	for i, n := range found.Neighbors {
		rows = append(rows, []any{n.Relation, n.Symbol, fmt.Sprintf("%s:%d-%d", n.Path, n.Start, n.End)})
		if i+1 == len(found.Neighbors) || found.Neighbors[i+1].Of != n.Of {
			p.Printf("\n%v\n", terminal.Bold.Of(n.Of))
			p.Table("  ", rows)
			rows = nil
		}
	}
	if len(found.Omissions) > 0 {
		p.Printf("\n%v\n", terminal.Bold.Of("Left out"))
	}
	for _, omission := range found.Omissions {
		p.Printf("  %s%s: %s\n", strings.TrimPrefix(omission.Of+": ", ": "), omission.What, omission.Reason)
	}
	p.Printf("\n%s, digest %s\n", terminal.Count(len(found.Neighbors), "neighbour"), found.SHA256)
}

func (a *app) chunksCommand() *cobra.Command {
	var maxLines int
	cmd := &cobra.Command{
		Use:   "chunks FILE",
		Short: "Split a file at its functions, into chunks that join to the same bytes",
		Long: `Split a file at its functions, into chunks that join to the same bytes.
FILE is read from disk as it is, with its line endings and any BOM, and not from a commit.`,
		Example: "  qa-orch evidence chunks app/billing.py --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			chunked, err := inspect.ChunkFile(a.repository, args[0], maxLines)
			return show(a, cmd, chunked, err, printChunked)
		},
	}
	cmd.Flags().IntVar(&maxLines, "max-lines", 80, "the most `lines` in a chunk that is not a function")
	return cmd
}

func printChunked(p *terminal.Printer, chunked *inspect.Chunked) {
	p.Printf("%s: %s\n", chunked.Path, terminal.Count(len(chunked.Chunks), "chunk"))
	if chunked.Unparsed != "" {
		p.Printf("These are line windows: %s.\n", chunked.Unparsed)
	}
	if chunked.Masked {
		p.Printf("The file holds a secret: --json masks it in the text, and the digests are those of the real bytes.\n")
	}
	rows := [][]any{terminal.Header("LINES", "KIND", "SHA-256", "SYMBOLS")}
	for _, chunk := range chunked.Chunks {
		rows = append(rows, []any{fmt.Sprintf("%d-%d", chunk.Start, chunk.End), chunk.Kind, chunk.SHA256[:12], strings.Join(chunk.Symbols, ", ")})
	}
	p.Table("", rows)
}

func (a *app) buildContextCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "build FILE",
		Short: "Make a review context from a host's own records",
		Long: `Make a review context from a host's own records, for a server that cannot see the repository.
FILE, or - for standard input, is JSON with repository, base_sha, head_sha, diff and records.
The result is always JSON: pass it to start_qa_orchestration as review_context.`,
		Example: "  qa-orch evidence build records.json > context.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			records := cmd.InOrStdin()
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return fault.Errorf("%w; check the path", err)
				}
				defer file.Close()
				records = file
			}
			built, err := inspect.BuildContext(records, args[0])
			if err != nil {
				return err
			}
			return export.WriteJSON(cmd.OutOrStdout(), built)
		},
	}
}
