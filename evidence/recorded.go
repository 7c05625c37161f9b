package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var elisions = lazy.Regexp(`\[elided: \d+ bytes\]`)

// Shows says whether a recorded quote is git's lines, whatever was masked then or is now. With no line, it may be any part of the file.
// Like secret.Fits, it is only for checking a stored file.
func (c *Change) Shows(ctx context.Context, at report.Location) bool {
	source, err := c.Read(ctx, at.Side, c.nameOn(at.Side, at.Path))
	if err != nil {
		return false
	}
	recorded, first := elisions().ReplaceAllLiteralString(at.Quote, secret.Hidden), at.QuoteStart()
	if first < 1 {
		return secret.Fits(secret.Hidden+recorded+secret.Hidden, source.raw)
	}
	bare := func(line string) string { return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), byteOrderMark) }
	lines, raw := strings.Split(strings.TrimSuffix(recorded, "\n"), "\n"), source.rawLines()
	return first <= len(raw)-len(lines)+1 &&
		slices.EqualFunc(lines, raw[first-1:][:len(lines)], func(line, raw string) bool { return secret.Fits(bare(line), bare(raw)) })
}

// AnchorRecorded is Anchor for a location in a stored file. A quote that Shows its lines stays as it is.
func (c *Change) AnchorRecorded(ctx context.Context, at report.Location) (Anchored, error) {
	q, first := newQuote(at.Quote), at.QuoteStart()
	source, err := c.Read(ctx, at.Side, c.nameOn(at.Side, at.Path))
	if err != nil || q.lines == 0 || at.StartLine < 1 || first > at.LastLine()-q.lines+1 || at.LastLine() > len(source.Lines()) || !c.Shows(ctx, at) {
		return c.Anchor(ctx, at)
	}
	anchored := source.widened(source.quoted(first, q), at.StartLine, at.LastLine())
	anchored.Location.Quote = at.Quote
	return anchored, nil
}
