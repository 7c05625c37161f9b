package testhistory

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Causes lists what a failure can be put down to.
func Causes() []string { return []string{"product_bug", "test_bug", "environment", "flaky", "other"} }

// Cause is what the failures with one signature were put down to.
type Cause struct {
	Cycle     string    `json:"cycle"`
	Signature string    `json:"signature"`
	Cause     string    `json:"cause"`
	Note      string    `json:"note,omitempty"`
	MarkedAt  time.Time `json:"marked_at"`
}

// particulars matches what differs between failures of one cause: quoted text, paths, hex and numbers.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	const (
		quoted = `"[^"]*"|\B'[^']*'|` + "`[^`]*`"
		path   = `[^\s(\[=]*[/\\][^\s)\],]+`
		number = `(?i:\b0x[0-9a-f]+\b|\b[0-9a-f]*\d[0-9a-f]*\b|\b[0-9a-f]{8,}\b|\d+)`
	)
	return regexp.MustCompile(quoted + `|` + path + `|-?` + number + `(?:[.-]` + number + `|-[a-f]{4}\b)*`)
})

// signature is a message with its particulars blanked.
func signature(message string) string {
	return plaintext.OneLine(particulars().ReplaceAllLiteralString(message, "_"))
}

// signatures is signature with a memory, for the many failures that share a message.
type signatures map[string]string

func (s signatures) of(message string) string {
	if _, known := s[message]; !known {
		s[message] = signature(message)
	}
	return s[message]
}

// causes returns a cycle's causes by signature.
func (db *records) causes(cycle string) map[string]Cause {
	causes := map[string]Cause{}
	for _, key := range db.keys(causePart + shortDigest(cycle) + "/") {
		cause := getJSON[Cause](db, key)
		causes[cause.Signature] = cause
	}
	return causes
}

// causeFinder gives a message its signature's cause, or else the latest that was marked when it was masked otherwise.
func causeFinder(causes map[string]Cause, known signatures) func(message string) Cause {
	latestFirst := slices.SortedFunc(maps.Values(causes), func(a, b Cause) int {
		return cmp.Or(b.MarkedAt.Compare(a.MarkedAt), cmp.Compare(a.Signature, b.Signature))
	})
	maskedNow := lists.Map(latestFirst, func(c Cause) string { return cleanMessage(c.Signature) })
	return func(message string) Cause {
		own := known.of(message)
		if _, isKnown := causes[own]; !isKnown && len(latestFirst) > 0 {
			causes[own] = Cause{}
			blanked := known.of(secret.ReplaceMarkers(message, "0")) // A marker's brackets would end a path.
			for i, c := range latestFirst {
				if c.Signature == blanked || isSameBehindMasks(c.Signature, own) || isSameBehindMasks(maskedNow[i], own) {
					causes[own] = c
					break
				}
			}
		}
		return causes[own]
	}
}

// isSameBehindMasks lets a marker stand for a blanked word, and the marked signature's for any word.
func isSameBehindMasks(marked, later string) bool {
	if !mask.In(marked) && !mask.In(later) {
		return marked == later
	}
	a, b := strings.Fields(marked), strings.Fields(later)
	if n := min(len(a), len(b)) - 1; n > 0 && (strings.HasSuffix(marked, "…") || strings.HasSuffix(later, "…")) {
		a, b = a[:n], b[:n] // A marker moves the place at which a long message is cut.
	}
	open := func(word string) string { return strings.ReplaceAll(word, "_", secret.Hidden) }
	return slices.EqualFunc(a, b, func(a, b string) bool {
		return a == b || mask.In(a+b) && mask.In(open(a)) && (secret.Fits(open(a), b) || secret.Fits(open(b), a))
	})
}

func (db *records) saveCause(cause Cause) {
	db.setJSON(causePart+shortDigest(cause.Cycle)+"/"+shortDigest(cause.Signature), cause)
}

// MarkRequest asks to put a failure down to a cause.
type MarkRequest struct {
	CycleScope
	Message string `json:"message" doc:"A failure's message, as it was shown."`
	Cause   string `json:"cause" enum:"product_bug,test_bug,environment,flaky,other"`
	Note    string `json:"note,omitempty" doc:"At most 300 characters. Default: the earlier one."`
}

// Signature is what the cause is kept under. It holds no secret.
func (r MarkRequest) Signature() string { return signature(cleanMessage(r.Message)) }

// Marked is a cause as it was stored.
type Marked struct {
	Cause
	// Matches counts the failures with the signature in the cycle's latest runs. With none, check the message.
	Matches int `json:"matches"`
}

// Mark attaches a cause to the message's signature, in place of any earlier one. That one's note stays, unless another or a blank one is given.
func (s *Service) Mark(ctx context.Context, request MarkRequest) (result Marked, err error) {
	note := secret.MaskProse(strings.TrimSpace(request.Note))
	switch {
	case !slices.Contains(Causes(), request.Cause):
		return result, fault.Errorf("unknown cause %q; give one of %s", cut(request.Cause), strings.Join(Causes(), ", "))
	case strings.TrimSpace(request.Message) == "":
		return result, fault.Errorf("the message is empty; give a failure's message as it was shown")
	case cut(note) != note:
		return result, fault.Errorf("the note is longer than %d characters; shorten it", maxText)
	}
	err = s.update(ctx, request.Project, func(db *records) error {
		cycle, err := db.book(request.Scope, db.headers()).cycle(request.Cycle)
		if err != nil {
			return err
		}
		known := signatures{}
		if request.Note == "" {
			note = secret.MaskProse(causeFinder(db.causes(cycle[0].Cycle), known)(cleanMessage(request.Message)).Note)
		}
		result.Cause = Cause{cycle[0].Cycle, request.Signature(), request.Cause, note, s.now().UTC()}
		for _, r := range cycle.usualWindow() {
			for _, failure := range r.failures() {
				if known.of(failure.Message) == result.Signature {
					result.Matches++
				}
			}
		}
		db.saveCause(result.Cause)
		return nil
	})
	return result, err
}
