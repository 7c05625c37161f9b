package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// changeFlags choose a change, and what to review it against.
type changeFlags struct {
	change       core.ChangeRequest
	requirements []string
}

// addSelection adds the flags that choose the change.
func (f *changeFlags) addSelection(cmd *cobra.Command) {
	flags, s := cmd.Flags(), &f.change.Selection
	flags.StringVar(&s.Base, "base", "", "compare from the merge base with this `ref` (default: the default branch)")
	flags.StringVar(&s.Head, "head", "", "compare up to this `ref` (default: the working tree)")
	flags.Func("commit", "take one `commit`, against its first parent", func(commit string) error {
		if s.Commit = commit; commit == "" { // As from a variable that is not set.
			return errors.New("it is empty; name a commit, such as HEAD")
		}
		return nil
	})
	flags.BoolVar(&s.Uncommitted, "uncommitted", false, "compare HEAD with the working tree")
	flags.BoolVar(&s.Staged, "staged", false, "compare HEAD with the index")
	flags.Func("paths", "take only these files, folders or `globs`; may be repeated, or joined by commas", func(list string) error {
		s.Paths = append(s.Paths, splitPaths(list)...)
		return nil
	})
}

// splitPaths cuts at each comma that is neither part of a glob's {a,b} nor of an existing file's name.
func splitPaths(list string) (paths []string) {
	if _, err := os.Lstat(list); err == nil {
		return []string{list}
	}
	for part := range strings.SplitSeq(list, ",") {
		if last := len(paths) - 1; last >= 0 && strings.Count(paths[last], "{") > strings.Count(paths[last], "}") {
			paths[last] += "," + part
		} else {
			paths = append(paths, part)
		}
	}
	return paths
}

// addInputs adds the flags for what a reviewer is given beside the change.
func (f *changeFlags) addInputs(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.requirements, "requirement", nil, "a `file` that states the task; may be repeated")
	flags.StringVar(&f.change.IntentFile, "intent", "", "a `file` with the author's account, such as a pull request's title and text")
	flags.StringVar(&f.change.Rules, "rules", "", "a ruleset `file`, in JSON or YAML")
	flags.StringArrayVar(&f.change.Signals, "signals", nil, "a linter's SARIF `file`; may be repeated")
	flags.StringArrayVar(&f.change.Coverage, "coverage", nil, "an LCOV, Cobertura or Go cover `file`, to mark the added lines that no test ran; may be repeated")
}

// request reads the requirements. The flags' file names start at the current folder, whatever repository is named.
func (f *changeFlags) request(repository string) (request core.ChangeRequest, err error) {
	request = f.change
	request.Repository, request.RequirementFiles = repository, f.requirements
	if request.Folder, err = filepath.Abs("."); err != nil {
		return request, err
	}
	if request.IntentFile != "" {
		text, err := plaintext.ReadFile(request.IntentFile, material.MaxRequirementBytes)
		if err != nil {
			return request, err
		}
		request.Intent = string(text)
	}
	for _, name := range f.requirements {
		text, err := plaintext.ReadFile(name, material.MaxRequirementBytes)
		if err != nil {
			return request, err
		}
		request.Requirements = append(request.Requirements, evidence.Requirement{
			Locator: filepath.ToSlash(filepath.Clean(name)), Text: strings.ReplaceAll(string(text), "\r\n", "\n"),
		})
	}
	return request, nil
}
