package pull

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A comment of ours is a hidden line, a line for a notice, and its text:
//
//	<!-- qa-orch KIND DATA -->
//	NOTICE
//
//	TEXT
//
// Only the first line is read back. No text from a change or a model can stand there.
const (
	summaryKind = "summary"
	threadKind  = "thread"

	// maxComment is GitHub's limit, which is the lowest.
	maxComment = 65536
	// maxState leaves the rest of the summary to its readers.
	maxState = 44000
	// maxListed bounds each of the state's lists that decides nothing.
	maxListed = 100
)

// state is what the summary remembers.
type state struct {
	Baseline review.Baseline `json:"baseline"`
	Head     string          `json:"head"`
	// Base is the merge base that Head was reviewed against.
	Base string `json:"base,omitempty"`
	// Model says how far a model has got with Head. It is empty until one is asked.
	Model progress `json:"model,omitempty"`
	// New are the ids that came with Head.
	New          []string                `json:"new,omitempty"`
	Signals      []review.RecordedSignal `json:"signals,omitempty"`
	Fixed        []review.Finding        `json:"fixed,omitempty"`
	FixedSignals []review.RecordedSignal `json:"fixed_signals,omitempty"`
	// Tests are Head's, for a run that has none of its own, such as one that a comment starts.
	Tests *review.Tests `json:"tests,omitempty"`
	// Waived has the fingerprint that each command dismissed, so that none follows its finding to a higher severity.
	Waived map[string]string `json:"waived,omitempty"`
	// Meant has the finding for which each was given, as it was then.
	Meant map[string]review.Dismissed `json:"meant,omitempty"`
}

type progress string

const (
	awaited  progress = "awaited"
	finished progress = "finished"
)

// modelAt is how far a model has got with some code.
func (s state) modelAt(head, base string) progress {
	if s.Model != "" && (s.Head != head || s.Base != base) {
		return awaited
	}
	return s.Model
}

// standing is how a thread's finding stands.
type standing string

const (
	open      standing = "open"
	dismissed standing = "dismissed"
	fixed     standing = "fixed"
	withdrawn standing = "withdrawn"
)

func (s standing) isOver() bool { return s == fixed || s == withdrawn }

// subject is what a thread remembers. It has its whole finding, which so outlives a summary that is lost or overwritten.
type subject struct {
	Fingerprint string          `json:"fingerprint"`
	Standing    standing        `json:"standing"`
	Finding     *review.Finding `json:"finding,omitempty"`
	// Base is the merge base when the comment was written.
	Base string `json:"base,omitempty"`
	// Places counts the locations that the text names beside the first.
	Places int `json:"places,omitempty"`
}

// proof is what the thread says of its finding's proof.
func (s subject) proof() string {
	if s.Finding == nil || s.Finding.Proof == nil {
		return ""
	}
	return string(s.Finding.Proof.Status) + s.Finding.FixRefuted()
}

func compose(kind string, data any, notice, text string) string {
	return forge.Marker + kind + " " + encode(data) + " -->\n" + notice + "\n\n" + text
}

// parse reads a comment of one kind. Data is nil where it is damaged.
func parse[T any](kind, body string) (data *T, text string, isKind bool) {
	first, rest, _ := strings.Cut(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
	encoded, isKind := strings.CutPrefix(first, forge.Marker+kind+" ")
	if !isKind {
		return nil, "", false
	}
	_, text, _ = strings.Cut(rest, "\n")
	unzipped, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.TrimSuffix(encoded, " -->"))))
	if err == nil {
		var plain []byte
		if plain, err = io.ReadAll(io.LimitReader(unzipped, 8<<20)); err == nil {
			err = json.Unmarshal(plain, &data)
		}
	}
	if err != nil {
		data = nil
	}
	return data, strings.TrimSpace(text), true
}

func encode(data any) string {
	var zipped bytes.Buffer
	writer := zlib.NewWriter(&zipped)
	_ = json.NewEncoder(writer).Encode(data) // Every field has a JSON form, and a buffer takes all.
	_ = writer.Close()
	return base64.StdEncoding.EncodeToString(zipped.Bytes())
}

// fitted gives up, in turn, the lists that decide nothing, what was read, the closed findings, and the least severe findings.
// No finding is dropped while a later run could take its code for read.
func (s state) fitted() state {
	for len(encode(s)) > maxState {
		switch findings := s.Baseline.Findings; {
		case len(s.Fixed)+len(s.FixedSignals)+len(s.Signals)+len(s.New) > 0 || s.Tests != nil:
			s = state{Baseline: s.Baseline, Head: s.Head, Base: s.Base, Model: s.Model, Waived: s.Waived, Meant: s.Meant}
		case s.Baseline.Read != nil || s.Baseline.Cleared != nil:
			s.Baseline.Read, s.Baseline.Cleared = nil, nil
		case len(findings) > 0:
			s.Baseline.Findings = findings[:len(findings)*3/4]
		default:
			return state{Head: s.Head, Model: s.Model}
		}
	}
	return s
}

// isUsable says whether a later review can look for a finding. It checks the rest against git.
func isUsable(f review.Finding) bool {
	return len(f.Locations) > 0 && len(f.Fingerprint) >= review.IDLength
}

// mention is as much of a fixed finding as the summary shows.
func mention(f review.Finding) review.Finding {
	at := f.Locations[0]
	at.Quote = ""
	return review.Finding{
		Candidate: report.Candidate{Title: f.Title, Locations: []report.Location{at}},
		Severity:  f.Severity, Fingerprint: f.Fingerprint, FixedBecause: f.FixedBecause,
	}
}

// byID finds a finding by the id in a fingerprint.
func byID(findings []review.Finding, fingerprint string) *review.Finding {
	if i := slices.IndexFunc(findings, func(f review.Finding) bool { return sameID(f.Fingerprint, fingerprint) }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func hasSignal(signals []review.RecordedSignal, fingerprint string) bool {
	return slices.ContainsFunc(signals, func(s review.RecordedSignal) bool { return sameID(s.Fingerprint, fingerprint) })
}

func sameID(a, b string) bool { return review.ShortID(a) == review.ShortID(b) }
