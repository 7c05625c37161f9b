package review

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A fingerprint is 64 hexadecimal digits in four parts:
//
//	id     names the remark, and stays with a finding from review to review
//	line   identifies the faulty line in its declaration, which is what a dismissal waives
//	mark   tells it from a fingerprint of format 1
//	grade  is the rank of its severity or level, which is a dismissal's ceiling
const (
	// IDLength is the length of a finding's short id, with which its fingerprint starts.
	IDLength = 8
	// FingerprintLength is that of a whole one.
	FingerprintLength = 64

	lineLength = 48
	mark       = "0000002"
)

// ShortID is the id with which a fingerprint starts.
func ShortID(fingerprint string) string { return fingerprint[:min(IDLength, len(fingerprint))] }

// IsFingerprint says whether text is a whole fingerprint that a dismissal can use.
func IsFingerprint(text string) bool {
	_, ok := parseFingerprint(text)
	return ok && strings.Trim(text, "0123456789abcdef") == ""
}

// fingerprint is the parts of one.
type fingerprint struct {
	id, line string
	grade    int
}

func (f fingerprint) String() string { return fmt.Sprint(f.id, f.line, mark, f.grade) }

func parseFingerprint(text string) (f fingerprint, ok bool) {
	if len(text) != FingerprintLength || text[IDLength+lineLength:63] != mark {
		return f, false
	}
	grade, err := strconv.Atoi(text[63:])
	return fingerprint{text[:IDLength], text[IDLength:][:lineLength], grade}, err == nil
}

// lineOf is the part of a fingerprint for a kind of remark on the line with this key.
func lineOf(kind, key string) string { return digest.Bytes(kind + "\x00" + key)[:lineLength] }

// ids hands out short ids that no other remark has. It counts the uses of each id, and of each line.
type ids map[string]int

func (uses ids) next(line string) string {
	for {
		uses[line]++
		id := digest.Bytes(line + strconv.Itoa(uses[line]))[:IDLength]
		if uses[id]++; uses[id] == 1 {
			return id
		}
	}
}

// Sites holds the site of each candidate's first location.
type Sites map[string]evidence.Site

func siteKey(at report.Location) string {
	return fmt.Sprintf("%s:%s:%d+%d", at.Side, at.Path, at.QuoteStart(), strings.Count(at.Quote, "\n"))
}

// Set records a location's site.
func (s Sites) Set(at report.Location, site evidence.Site) { s[siteKey(at)] = site }

// With returns both sets of sites as one.
func (s Sites) With(more Sites) Sites {
	all := Sites{}
	maps.Copy(all, s)
	maps.Copy(all, more)
	return all
}

// of falls back on what the location itself says, as it must where a host declared the evidence.
func (s Sites) of(at report.Location) evidence.Site {
	site := s[siteKey(at)]
	if len(site.Keys) == 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(at.Quote), "\n")
		site.Keys = []string{fmt.Sprint(at.Path, at.StartLine, strings.Fields(first))}
	}
	return site
}

// HasLineOf says whether a location's faulty line is the very one that a fingerprint names.
func (s Sites) HasLineOf(at report.Location, text string) bool {
	f, ok := parseFingerprint(text)
	return ok && f.line == lineOf("finding", s.of(at).Keys[0])
}

// Identify gives each signal, at the site beside it, its fingerprint and its id, and applies the dismissals.
func Identify(signals []RecordedSignal, sites []evidence.Site, dismissals Dismissals) {
	remarks, taken := make([]remark, len(signals)), ids{}
	for i, signal := range signals {
		key := signal.Path + "\x00" + signal.Message
		if len(sites[i].Keys) > 0 {
			key = sites[i].Keys[0]
		}
		line := lineOf("signal "+signal.RuleID, key)
		own := fingerprint{taken.next(line), line, signal.Level.Rank()}
		signals[i].ID, signals[i].Fingerprint = "S-"+own.String()[:10], own.String()
		remarks[i] = remark{fingerprint: own, reason: &signals[i].DismissedReason}
	}
	dismissals.waive(remarks, nil)
}
