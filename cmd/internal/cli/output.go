package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// outputFlags say how and where a review is written.
type outputFlags struct{ format, file string }

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "", "the `format`: "+strings.Join(export.Formats(), ", ")+" (default: by --output's extension, else text)")
	cmd.Flags().StringVarP(&f.file, "output", "o", "", "write to this `file`, not to stdout")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(export.Formats(), cobra.ShellCompDirectiveNoFileComp))
}

// check settles the format, and finds a mistake before a review is paid for.
func (f *outputFlags) check(json bool) error {
	if json && cmp.Or(f.format, "json") != "json" {
		return fault.Errorf("--json and --format %s disagree; give one of them", f.format)
	} else if json {
		f.format = "json"
	}
	byExtension := map[string]string{".json": "json", ".md": "markdown", ".html": "html", ".sarif": "sarif", ".rdjson": "rdjson"}
	f.format = cmp.Or(f.format, byExtension[strings.ToLower(filepath.Ext(f.file))], "text")
	if folder, err := os.Stat(filepath.Dir(f.file)); err != nil || !folder.IsDir() {
		return fault.Errorf("cannot write %s, as %s is not a folder; make it, or choose another --output", f.file, filepath.Dir(f.file))
	}
	if existing, err := os.Stat(f.file); err == nil && existing.IsDir() {
		return fault.Errorf("%s is a folder; give --output a file's name", f.file)
	}
	return export.Check(f.format)
}

// write exports a review.
func (f *outputFlags) write(cmd *cobra.Command, result core.Recalled) error {
	var hunks []evidence.DiffHunk
	if f.format == "html" || (f.format == "text" && len(result.Signals) > 0) {
		hunks = result.Hunks(context.WithoutCancel(cmd.Context()))
	}
	if f.file == "" || f.file == "-" {
		return export.Write(cmd.OutOrStdout(), f.format, result.Review, hunks)
	}
	var text bytes.Buffer
	if err := export.Write(&text, f.format, result.Review, hunks); err != nil {
		return err
	}
	if err := os.WriteFile(f.file, text.Bytes(), 0o666); err != nil {
		return fmt.Errorf("%w; the review is stored, and 'qa-orch reviews show %s' prints it", err, result.RunID)
	}
	terminal.New(cmd.ErrOrStderr()).Printf("Wrote %s (%s).\n", f.file, result.Outcome)
	return nil
}
