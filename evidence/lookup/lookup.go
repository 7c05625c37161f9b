// Package lookup answers a reviewer's requests for code, from the pinned commits and through the read gate.
// The same change and request always give the same bytes.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// DefaultBytes is the budget of a request that gives none.
	DefaultBytes = 20_000
	// MinBytes is the least budget, which has room to say what was left out.
	MinBytes = 1000

	maxFound = 500
	// closingBytes is kept back for the header that says what did not fit.
	closingBytes = 400
)

// Reader serves the look-ups of one change. It is safe for concurrent use, and quick from its second def: or uses: on.
type Reader struct {
	change    *evidence.Change
	index     lazy.Value[*surroundings]
	preparing sync.Once
}

// New does no work.
func New(change *evidence.Change) *Reader { return &Reader{change: change} }

// Request is one look-up.
type Request struct {
	// Ref is def:NAME, uses:NAME, outline:PATH, files:GLOB, log:PATH:10-40, head:PATH:10-40, base:PATH:10-40, diff:PATH or search:LITERAL.
	Ref string
	// Bytes bounds the answer's text.
	Bytes int
	// Known is what the reader has been shown already, or nil. Its lines are named and not sent again.
	Known *pack.Packet
}

// Answer is the text for a reviewer, as a packet that knows what it showed, and the same result as data.
type Answer struct {
	*pack.Packet
	// Found are the first 500 results of def:, uses:, outline:, files: or search:, best first and whatever the budget.
	Found []Found
	// Total counts all of those results. It is 0 for a miss.
	Total int
	// Refused is why a ref is not valid or not served. The text then says the same.
	Refused error

	missed bool
}

// Found is one result. For files: it has only a path.
type Found struct {
	report.Location
	// Name is a definition's own, or that of the declaration around a use.
	Name string
	// Kind is a definition's, such as "function", or a use's: "write", "call", "read" or "import".
	Kind string
	Text string
}

// reading is one answer in the making.
type reading struct {
	*Reader
	*pack.Sheet
	ref    string
	answer Answer
}

// Read answers one request. Its error is never the request's fault: see Answer.Refused.
func (r *Reader) Read(ctx context.Context, request Request) (Answer, error) {
	ref := secret.Mask(request.Ref)
	a := &reading{Reader: r, Sheet: pack.NewSheet(max(cmp.Or(request.Bytes, DefaultBytes), MinBytes)-closingBytes, request.Known), ref: ref}
	a.answer.Packet = a.Packet
	err := a.read(ctx)
	scheme, _, _ := strings.Cut(ref, ":")
	a.answer.missed = a.answer.Total == 0 && slices.Contains([]string{"def", "uses", "files", "search"}, scheme)
	if errors.Is(err, fault.ErrBad) {
		a.Title("", plaintext.Clip(ref, 200), "refused: "+plaintext.Clip(err.Error(), 600))
		a.answer.Refused, err = err, nil
	}
	return a.answer, err
}

// ReadAll answers several refs within one budget. Short answers are whole, and long ones share the rest evenly.
// No line is sent twice. The budget is exceeded only where it is less than MinBytes for each ref.
func (r *Reader) ReadAll(ctx context.Context, refs []string, bytes int, known *pack.Packet) ([]Answer, error) {
	answers, sizes, err := r.readEach(ctx, refs, bytes, bytes*len(refs), known)
	slices.Sort(sizes)
	for i, left := 0, bytes; i < len(sizes) && err == nil; i++ {
		if share := left / (len(sizes) - i); sizes[i] > share {
			answers, _, err = r.readEach(ctx, refs, share, bytes, known)
			break
		}
		left -= sizes[i]
	}
	return answers, err
}

func (r *Reader) readEach(ctx context.Context, refs []string, each, all int, known *pack.Packet) (answers []Answer, sizes []int, err error) {
	for i, ref := range refs {
		answer, err := r.Read(ctx, Request{ref, max(min(each, all-MinBytes*(len(refs)-i-1)), 1), known})
		if err != nil {
			return nil, nil, err
		}
		answers, sizes, known = append(answers, answer), append(sizes, len(answer.Text())), cmp.Or(known, answer.Packet).With(answer.Packet)
		all -= sizes[i]
	}
	return answers, sizes, nil
}

// Hit says whether the answer shows what was asked for, and is neither a miss nor a refusal.
func (a Answer) Hit() bool { return a.Refused == nil && !a.missed }

func (a *reading) read(ctx context.Context) error {
	switch scheme, target, _ := strings.Cut(a.ref, ":"); scheme {
	case "def":
		return a.definitions(ctx, target)
	case "uses":
		return a.uses(ctx, target)
	case "outline":
		return a.outline(ctx, target)
	case "files":
		return a.files(ctx, target)
	case "log":
		return a.log(ctx, target)
	case "head", "base":
		return a.source(ctx, report.Side(scheme), target)
	case "diff":
		return a.diff(ctx, target)
	case "search":
		return a.search(ctx, target)
	}
	return fault.Errorf("%.200q is not a look-up; write %s", a.ref, evidence.LookupForms)
}

// title opens the answer, and lets its ref be cited.
func (a *reading) title(notes ...string) { a.Title(a.ref, a.ref, notes...) }

func (a *reading) found(path string, first, last int, name, kind, text string) {
	if a.answer.Total++; a.answer.Total <= maxFound {
		a.answer.Found = append(a.answer.Found, Found{report.Location{Path: path, Side: report.Head, StartLine: first, EndLine: last}, name, kind, text})
	}
}
