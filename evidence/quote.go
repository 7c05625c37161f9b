package evidence

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// quote is whole lines, compared without the white space at either end of each.
type quote struct {
	// text starts and ends with a newline, so that it can match only whole lines.
	text  string
	lines int
}

func newQuote(text string) quote {
	if text = strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)); text == "" {
		return quote{}
	}
	lines := splitLines(text)
	return quote{trimmed(lines), len(lines)}
}

func trimmed(lines []string) string {
	var text strings.Builder
	text.WriteByte('\n')
	for _, line := range lines {
		text.WriteString(strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)))
		text.WriteByte('\n')
	}
	return text.String()
}

// find lists the first few lines at which the quote starts, lying within first to last.
// A host that read the file itself quotes a secret unmasked, and that is accepted too.
func (q quote) find(source *Source, first, last int) []int {
	if last = min(last, len(source.Lines())); first < 1 || first > last {
		return nil
	}
	found := q.occurrences(source.Lines()[first-1:last], first)
	if len(found) == 0 && source.Masked() {
		found = q.occurrences(source.rawLines()[first-1:last], first)
	}
	if len(found) == 0 && mask.In(q.text) {
		return q.asReported(source.Lines()[first-1:last], first)
	}
	return found
}

// asReported finds a quote of which a report masks more than its file does, since it lacks the lines around it.
func (q quote) asReported(lines []string, number int) (found []int) {
	start := q.text[:mask.Index(q.text)]
	for i := 0; i+q.lines <= len(lines) && len(found) < shownLines; i++ {
		if some := lines[i : i+q.lines]; strings.HasPrefix(trimmed(some), start) && newQuote(secret.Mask(strings.Join(some, ""))) == q {
			found = append(found, number+i)
		}
	}
	return found
}

// maskedOtherwise finds a recorded quote in lines that have been masked in another way since, as by a later release.
func (q quote) maskedOtherwise(source *Source) (found []int) {
	quoted, lines := strings.Split(strings.TrimSpace(q.text), "\n"), source.Lines()
	agrees := func(recorded, line string) bool {
		line = strings.TrimSpace(line)
		isMasked := mask.In(recorded) || mask.In(line)
		// A line that is all markers would agree with any.
		return recorded == line || isMasked && hasPlainWord(recorded) && hasPlainWord(line) && secret.Agree(recorded, line)
	}
	for i := 0; i+len(quoted) <= len(lines) && len(found) < shownLines; i++ {
		if slices.EqualFunc(quoted, lines[i:i+len(quoted)], agrees) {
			found = append(found, i+1)
		}
	}
	return found
}

func hasPlainWord(line string) bool { return identity.HasWord(secret.ReplaceMarkers(line, "")) }

// findOrPart falls back on lines of which the quote is only a part. It looks at masked text alone,
// or else a secret could be guessed a letter at a time.
func (q quote) findOrPart(source *Source, first, last int) []int {
	found := q.find(source, first, last)
	if last = min(last, len(source.Lines())); len(found) > 0 || first < 1 || first > last || !identity.HasWord(q.text) {
		return found
	}
	return quote{text: strings.TrimSpace(q.text)}.occurrences(source.Lines()[first-1:last], first)
}

func (q quote) occurrences(lines []string, number int) (found []int) {
	for text := trimmed(lines); len(found) < shownLines; number++ {
		at := strings.Index(text, q.text)
		if at < 0 {
			break
		}
		number += strings.Count(text[:at+1], "\n") - 1
		text = text[at+1:]
		found, text = append(found, number), text[strings.IndexByte(text, '\n'):]
	}
	return found
}
