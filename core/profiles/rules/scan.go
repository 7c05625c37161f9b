package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// heldBytes is how much source is checked at a time, while as much again is read.
const heldBytes = 4 << 20

// ScanRequest says what to scan.
type ScanRequest struct {
	Choice
	DataDir string
	// Commit is the working tree where it is empty.
	Commit string
	Paths  []string
}

// Scanned is what the rules match in a whole commit.
type Scanned struct {
	Files   int   `json:"files"`
	Matches []Hit `json:"matches"`
	// Unlisted counts the matches beyond the most that are listed for a rule in a file.
	Unlisted int `json:"unlisted,omitempty"`
	// Unparsed are the files with syntax errors or code in their markup, in which a match can be missed.
	Unparsed []string        `json:"unparsed,omitempty"`
	Skipped  evidence.Unread `json:"skipped"`
	Warnings []string        `json:"warnings,omitempty"`
	// Failures say why the scan is incomplete.
	Failures []string `json:"failures,omitempty"`
}

// Hit is a signal, with its first line.
type Hit struct {
	report.Signal
	Code string `json:"code"`
}

// Scan tries rules on every file of a commit that a review could read.
func Scan(ctx context.Context, c *catalog.Catalog, request ScanRequest) (*Scanned, error) {
	c.WarmBuiltIn()
	rules, exclude, err := request.load(ctx, c)
	if err != nil {
		return nil, err
	}
	commits, err := evidence.Resolve(ctx, request.DataDir, evidence.Selection{
		Repository: request.Repository, Base: request.Commit, Head: request.Commit, Uncommitted: request.Commit == "", Paths: request.Paths,
	})
	if err != nil {
		return nil, err
	}
	change, err := commits.Diff(ctx, exclude)
	if err != nil {
		return nil, err
	}
	s := scanner{catalog: c, rules: rules, Scanned: Scanned{Matches: []Hit{}, Warnings: config.FutileGlobs(rules)}}
	if request.lacking != nil && len(request.IDs) == 0 {
		s.Failures = append(s.Failures, request.lacking.Error()+". If it is a ruleset, its rules were not tried")
	}
	if err := s.scan(ctx, change); err != nil {
		return nil, err
	}
	if s.Files == 0 {
		return nil, fault.Errorf("no file is in the rules' paths and languages, so nothing was scanned (%d are excluded or unreadable)",
			s.Skipped.Count())
	}
	return &s.Scanned, nil
}

type scanner struct {
	Scanned
	catalog *catalog.Catalog
	rules   []report.Rule
}

func (s *scanner) scan(ctx context.Context, change *evidence.Change) (err error) {
	isSelected, used := change.Selects(), make([]bool, len(s.rules))
	var selects []func(path, language string) bool
	var mayMatch []func(path, text string) bool
	for _, rule := range s.rules {
		if rule.Match != nil && len(rule.Language) == 0 {
			rule.Language = config.ReadsIn(rule) // A file in any other would be counted, and not looked at.
		}
		selects, mayMatch = append(selects, config.Selects(rule)), append(mayMatch, config.MayMatch(rule))
	}
	keep := func(path string) bool {
		name := language.Of(path) // Where there is none, the file's first line may give one.
		return isSelected(path) && (name == "" && language.For(path).Role != language.Data ||
			slices.ContainsFunc(selects, func(selects func(path, language string) bool) bool { return selects(path, name) }))
	}
	var checking errgroup.Group
	checking.SetLimit(1)
	files, size, generated := newHeld(change), 0, 0
	flush := func() {
		full := files
		checking.Go(func() error { return s.check(ctx, full) })
		files, size = newHeld(change), 0
	}
	s.Skipped, err = change.Walk(ctx, keep, func(source *evidence.Source) error {
		if change.IsGenerated(source) {
			generated++
			return nil
		}
		text, isScanned, isNeeded := source.CheckText(), false, false
		name := language.ForText(source.Path, text).Name
		for i := range used {
			if (!used[i] || !isNeeded) && selects[i](source.Path, name) {
				used[i], isScanned, isNeeded = true, true, isNeeded || mayMatch[i](source.Path, source.Unmasked())
			}
		}
		if isScanned {
			s.Files++
		}
		if !isNeeded {
			return nil
		}
		files.texts[report.Head][source.Path], files.unmasked[source.Path] = text, source.Unmasked()
		if size += len(text); size > heldBytes {
			flush()
		}
		return nil
	})
	flush()
	s.Skipped.Excluded += generated
	s.warnOfIdleRules(used)
	err = cmp.Or(checking.Wait(), err)
	if unread := lists.Where(s.Skipped.Failed, func(path string) bool { return language.Of(path) != "" }); unread != nil {
		s.Failures = append(s.Failures, fmt.Sprintf("%s could not be read, such as %s: fetch what a partial clone lacks, and exclude what is too large or not text",
			terminal.Count(len(unread), "source file"), unread[0]))
	}
	return err
}

func (s *scanner) warnOfIdleRules(used []bool) {
	for i, rule := range s.rules {
		if !used[i] {
			s.Warnings = append(s.Warnings, fmt.Sprintf("rule %s: no file is in its paths and languages", rule.ID))
		}
	}
}

func (s *scanner) check(ctx context.Context, files held) error {
	texts := files.texts[report.Head]
	signals, err := run(ctx, s.catalog, s.rules, files)
	if _, isModule := errors.AsType[*catalog.ModuleError](err); isModule {
		s.Failures, err = append(s.Failures, err.Error()), nil
	}
	var lines []string
	for i, signal := range signals {
		if i == 0 || signal.Path != signals[i-1].Path {
			lines = strings.Split(plaintext.Decode(texts[signal.Path]), "\n")
		}
		if signal.RuleID == validators.Unparsed {
			if s.Unparsed = append(s.Unparsed, signal.Path); signal.Level == report.Error {
				s.Failures = append(s.Failures, fmt.Sprintf("%s:%d did not parse, and has the words of an error rule", signal.Path, signal.Line))
			}
		} else {
			s.Unlisted += validators.Unlisted(signal)
			s.Matches = append(s.Matches, Hit{signal, plaintext.Clip(strings.TrimSpace(lines[signal.Line-1]), 200)})
		}
	}
	return err
}
