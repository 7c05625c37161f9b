package verify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const gitSays = "git gives"

// checkPinned holds a context that was pinned with git against the same change, pinned again.
func (c *checking) checkPinned(ctx context.Context) {
	stated, actual, at := c.file.Context, c.material.Context, c.file.contextAt
	c.prove(func() string {
		if c.file.Change != nil {
			c.compare("/change/diff_sha256", c.file.Change.DiffSHA256, actual.DiffSHA256, gitSays)
			if code := c.file.Change.CodeSHA256; code != "" {
				c.compare("/change/code_sha256", code, c.material.CodeSHA256, gitSays)
			}
		}
		c.compare(at+"/repository", stated.Repository, actual.Repository, "/change has")
		c.compare(at+"/diff_sha256", stated.DiffSHA256, actual.DiffSHA256, gitSays)
		c.compare(at+"/diff_hunks", stated.Hunks, actual.Hunks, gitSays)
		return fmt.Sprintf("The diff's digest and its %s are git's.", terminal.Count(len(actual.Hunks), "reviewable hunk"))
	})
	c.prove(func() string {
		if c.file.Change != nil {
			c.compare("/change/files", c.file.Change.Files, c.change.Files, gitSays)
		}
		c.compare(at+"/changed_files", stated.ChangedFiles, actual.ChangedFiles, gitSays)
		return fmt.Sprintf("The list of %s is complete, and each exclusion follows from the base.", terminal.Count(len(actual.ChangedFiles), "changed path"))
	})
	if missing := c.material.MissingRules; len(missing) > 0 && c.file.Change != nil {
		c.Faults.Add(at+"/review_rules", "lacks or alters %s, which the repository's settings give", workflow.Some(missing))
	}
	c.prove(func() string {
		c.compare(at+"/evidence_packet_sha256", stated.PacketSHA256, actual.PacketSHA256, "the hunks and requirements give")
		c.requireRegistered(actual.Registry)
		fromGit := 0
		for i, record := range stated.Registry {
			if c.checkRecord(ctx, fault.Pointer(at, "evidence_registry", i), record) {
				fromGit++
			}
		}
		c.compare(at+"/evidence_refs", stated.EvidenceRefs, evidence.RefsOf(stated.Registry), "the registry gives")
		return matchingRecords(fromGit)
	})
}

func matchingRecords(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("The commits hold the bytes of %s.", terminal.Count(count, "evidence record"))
}

// requireRegistered reports each record that the file's registry lacks.
func (c *checking) requireRegistered(records []evidence.Record) {
	listed := lists.Set(evidence.RefsOf(c.file.Context.Registry))
	for _, record := range records {
		if !listed[record.Ref] {
			c.Faults.Add(c.file.contextAt+"/evidence_registry", "has no record of %.200q", record.Ref)
		}
		listed[record.Ref] = true
	}
}

// checkRecord computes a record again from its ref, and says whether git was the judge.
func (c *checking) checkRecord(ctx context.Context, at string, stated evidence.Record) bool {
	scheme, literal, _ := strings.Cut(stated.Ref, ":")
	source, isSearch := gitSays, false
	switch scheme {
	case "signal", "test":
		if source = "the review's own list gives"; c.file.kind != reviewKind {
			return false
		}
	case "req":
		source = "its ref gives"
	case "search", "def", "uses":
		isSearch = true
		literal, _ = evidence.SearchedFor(scheme, literal) // Resolve reports what is no name.
		if matches, err := c.change.Search(ctx, literal); err == nil && matches.Unread.Missing > 0 {
			c.cannotProve("%.200q: this partial clone lacks %s.", stated.Ref, terminal.Count(matches.Unread.Missing, "file"))
			return false
		}
	}
	actual, _, err := c.citations.Resolve(ctx, stated.Ref)
	if scheme == "req" {
		actual.SHA256 = stated.SHA256
	}
	if err == nil && isSearch && actual.SHA256 != stated.SHA256 && c.isBehindMask(ctx, literal) {
		c.cannotProve("The digest at %s: its search may have met text that is masked now.", at)
		actual.SHA256, source = stated.SHA256, "its ref gives"
	}
	if c.ok(at+"/evidence_ref", err) {
		c.compare(at, stated, actual, source)
	}
	return source == gitSays
}

func (c *checking) isBehindMask(ctx context.Context, literal string) (found bool) {
	pattern := regexp.MustCompile(regexp.QuoteMeta(literal)) // The search has refused what is not UTF-8.
	_, err := c.change.Walk(ctx, nil, func(source *evidence.Source) error {
		found = found || len(source.MaskedMatches(pattern)) > 0
		return nil
	})
	return c.ok("", err) && found
}

// checkDeclared holds a host's own context against git, as far as the host's digests can be computed again.
func (c *checking) checkDeclared(ctx context.Context) {
	stated, at := c.file.Context, c.file.contextAt
	c.Faults = append(c.Faults, stated.Validate(at)...)
	c.prove(func() string {
		listed := lists.Set(stated.ChangedFiles)
		for i, path := range stated.ChangedFiles {
			if _, isChanged := c.change.File(path); !isChanged {
				c.Faults.Add(fault.Pointer(at, "changed_files", i), "is %.200q, which git does not list as changed", path)
			}
		}
		for _, file := range c.change.Files {
			if !listed[file.Path] {
				c.Faults.Add(at+"/changed_files", "lacks %.200q, which git lists as %s", file.Path, file.Status)
			}
		}
		return fmt.Sprintf("The list of %s is complete.", terminal.Count(len(c.change.Files), "changed path"))
	})
	checked := 0
	c.prove(func() string {
		for i, record := range stated.Registry {
			if c.checkDeclaredRecord(ctx, fault.Pointer(at, "evidence_registry", i), record) {
				checked++
			}
		}
		return matchingRecords(checked)
	})
	c.cannotProve("The digests of the diff, its hunks and the packet: the host computed them in its own way.")
	if others := len(stated.Registry) - checked; others > 0 {
		c.cannotProve("%s other than source text of the two commits.", terminal.Count(others, "record"))
	}
}

// checkDeclaredRecord says whether git could judge the record.
func (c *checking) checkDeclaredRecord(ctx context.Context, at string, record evidence.Record) bool {
	side := report.Head
	if record.Revision == c.BaseSHA {
		side = report.Base
	}
	if record.Kind != evidence.SourceRecord || !slices.Contains([]string{c.BaseSHA, c.HeadSHA}, record.Revision) {
		return false
	}
	source, err := c.change.Read(ctx, side, record.Path)
	if errors.Is(err, evidence.ErrNotServed) {
		return false
	}
	switch {
	case !c.ok(at+"/path", err):
	case record.EndLine > len(source.Lines()):
		c.Faults.Add(at+"/end_line", "is %d, but %s has %d lines", record.EndLine, record.Path, len(source.Lines()))
	case record.StartLine <= record.EndLine: // Validate has reported any other.
		c.compare(at+"/sha256", record.SHA256, source.Record(record.StartLine, record.EndLine).SHA256, gitSays)
	}
	return true
}
