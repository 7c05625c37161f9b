package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Read is what the reviewers of a completed review have read, in terms that need neither its commits nor its store.
type Read struct {
	Profiles []string `json:"profiles"`
	// Files has, for each reviewable path, the digests of its passages in order, with a space between them.
	// Each is of the text, the requirements and the rules, so a later review checks it by computing it from git.
	Files map[string]string `json:"files"`
	// Head is set in a baseline. It tells what has been taken out since.
	Head string `json:"head,omitempty"`
}

// Baseline is all that a later review needs of an earlier one. It is small enough to keep in a comment.
// Leaving Read out, or a file of it, is safe: that code is then read again.
type Baseline struct {
	RunID   string `json:"run_id"`
	Summary string `json:"summary,omitempty"`
	// Findings are those that are standing.
	Findings []Finding   `json:"findings,omitempty"`
	Criteria []Criterion `json:"criterion_coverage,omitempty"`
	Read     *Read       `json:"read,omitempty"`
	// Contradicted has the refs of the requirements whose last verdict was that.
	Contradicted []string `json:"contradicted,omitempty"`
	// Cleared are those of [Review], the latest first. Read must not be kept without them.
	Cleared []Finding `json:"cleared,omitempty"`
	// Gone are findings that ended with their faulty line. One counts again where that very line is back.
	Gone []Finding `json:"-"`
	// AwaitsModel says that a model reviews this work, and has not finished with this code. The checks alone cannot complete that.
	AwaitsModel bool `json:"-"`
	// OfOtherWork says that the review is of another branch or repository, so that code which is absent here has not been mended.
	OfOtherWork bool `json:"-"`
}

// Baseline returns what a review since this one starts from.
func (r *Review) Baseline() *Baseline {
	b := &Baseline{RunID: r.RunID, Summary: r.Summary, Findings: r.Standing(), Criteria: slices.Clone(r.Criteria), Cleared: r.Cleared}
	// Refs and runs are of that review's commits.
	for i := range b.Findings {
		f := &b.Findings[i]
		f.EvidenceRefs, f.Locations = nil, slices.DeleteFunc(slices.Clone(f.Locations), func(at report.Location) bool {
			return at != f.Locations[0] && slices.ContainsFunc(r.Duplicates, func(d Finding) bool { return d.isAt(at) })
		})
		if r.Change != nil {
			if f.Base = cmp.Or(f.Base, r.Change.BaseSHA); f.JudgedOn == nil || f.Reproduced() && f.Proof.Runs != nil {
				f.JudgedOn = append(r.Change.codeNames(*f), r.Change.name(*f))
			}
		}
		if r.SchemaVersion < SchemaVersion {
			f.ShortID = ShortID(f.Fingerprint)
			f.maskAgain()
		}
		if byID := func(d Finding) bool { return d.ShortID == f.ShortID }; slices.ContainsFunc(r.Duplicates, byID) {
			f.DuplicateOf = r.originalOf(*f)
		}
		if f.Untested = false; f.Proof != nil {
			f.Proof = new(*f.Proof)
			f.Proof.FixRefuted, f.Proof.Runs = f.FixRefuted(), nil
		}
	}
	for i := range b.Criteria {
		b.Criteria[i].EvidenceRefs = nil
	}
	b.Contradicted = slices.Clone(r.UnsettledRequirements)
	for _, row := range r.Contradicted() {
		b.Contradicted = append(b.Contradicted, row.Ref)
	}
	// What meets a requirement may stand anywhere, so one that was contradicted is held against the whole change again.
	if r.Outcome == Completed && len(b.Contradicted) == 0 && r.Read != nil && r.Change != nil {
		b.Read = &Read{r.Read.Profiles, r.Read.Files, r.Change.HeadSHA}
	}
	return b
}

// maskAgain hides what an earlier release left readable.
func (f *Finding) maskAgain() {
	for _, text := range []*string{&f.Title, &f.Description, &f.FailureCondition, &f.FlipCondition, &f.ExpectedBehavior, &f.ActualBehavior, &f.VerificationGap, &f.Impact} {
		*text = secret.MaskProse(*text)
	}
	for i, at := range f.Locations {
		f.Locations[i].Quote = secret.MaskFile(at.Path, at.Quote)
	}
}

// codeNames name the reviewed code: by its head, and by its diff, which a commit of the same work keeps.
// Documents are no part of it for a finding that quotes none.
func (c *Change) codeNames(f Finding) []string {
	names := []string{c.HeadSHA}
	if len(c.Paths) == 0 {
		names = append(names, digest.Bytes(c.BaseSHA+c.DiffSHA256))
	}
	if c.CodeSHA256 != "" && !slices.ContainsFunc(f.Locations, func(l report.Location) bool { return evidence.IsDocument(l.Path) }) {
		names = append(names, c.CodeSHA256)
	}
	return names
}

// name is that of the reviewed code together with its base.
func (c *Change) name(f Finding) string {
	names := c.codeNames(f)
	return digest.Bytes(c.BaseSHA + names[len(names)-1])
}

// IsAsJudged says that the code is the very one on which an earlier finding got its verdict, or failed its test.
func (c *Change) IsAsJudged(f Finding) bool {
	return c != nil && slices.ContainsFunc(c.codeNames(f), func(name string) bool { return slices.Contains(f.JudgedOn, name) })
}

// originalOf is the id of the finding that lists a duplicate.
func (r *Review) originalOf(duplicate Finding) string {
	for _, f := range r.Findings {
		if slices.ContainsFunc(duplicate.Sources, func(s Source) bool { return slices.Contains(f.Sources, s) }) {
			return f.ShortID
		}
	}
	return ""
}

// RequirementWord is a requirement's ref as one word, by which a comment on a pull request dismisses it.
func RequirementWord(ref string) string { return strings.Join(strings.Fields(ref), "_") }

// Join adds what an older review left open. Of two findings with one id, the one that a test has judged stays, with the higher severity.
func (b *Baseline) Join(older *Baseline) {
	if len(older.Contradicted) > 0 {
		b.Read, b.Contradicted = nil, slices.Compact(slices.Sorted(slices.Values(append(b.Contradicted, older.Contradicted...))))
	}
	b.Cleared = slices.Concat(b.Cleared, older.Cleared)
	ids := lists.Map(b.Findings, func(f Finding) string { return f.ShortID })
	for _, finding := range older.Findings {
		if i := slices.Index(ids, finding.ShortID); i < 0 {
			b.Findings = append(b.Findings, finding)
		} else {
			b.Findings[i], ids[i] = weightier(b.Findings[i], finding), "paired" // In format 1, two findings may share an id.
		}
	}
}

func weightier(newer, older Finding) Finding {
	isGraver := older.Severity.Rank() > newer.Severity.Rank()
	switch {
	case older.testWeight() > newer.testWeight() && !isGraver:
		older.Severity = newer.Severity
		return older
	case older.testWeight() < newer.testWeight() && isGraver:
		newer.Severity = older.Severity
	case isGraver:
		return older
	}
	return newer
}

// testWeight ranks what a test has shown of a finding.
func (f Finding) testWeight() int {
	switch {
	case f.WasReproduced():
		return 2
	case f.FixRefuted() != "":
		return 1
	}
	return 0
}

// NoEarlierNote tells of [Review.NoEarlier].
const NoEarlierNote = "no earlier review of this repository and branch was found, so this is a first review"
