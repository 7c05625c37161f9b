package evidence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Source is one version of a text file. It is safe for concurrent use.
type Source struct {
	Path string
	Side report.Side
	// Text is the file as UTF-8, with its secrets masked and its enormous lines shortened.
	Text string

	// blob is the exact bytes, and raw the same as UTF-8. Only digests and quotes meet them.
	blob, raw        string
	masked, revision string
	known            []string
	lines, starts    func() []string
}

func (c *Change) newSource(side report.Side, path, blob string) *Source {
	s := &Source{Path: path, Side: side, blob: blob, raw: decoded(blob), revision: c.commits.commit(side)}
	s.known = c.local.known
	s.masked = secret.MaskFile(path, s.raw, s.known...)
	s.Text = elided(s.masked)
	s.lines = sync.OnceValue(func() []string { return splitLines(s.Text) })
	s.starts = sync.OnceValue(s.lineStarts)
	return s
}

func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// Lines splits Text after each LF. The result is shared, and must not be changed.
func (s *Source) Lines() []string { return s.lines() }

// Masked says whether a secret was found in the file.
func (s *Source) Masked() bool { return s.masked != s.raw }

// CheckText is the whole text as rule checks get it: only what was masked reads as a marker.
func (s *Source) CheckText() string {
	if defused := defuse(s.raw); defused != s.raw {
		return secret.MaskFile(s.Path, defused, s.known...)
	}
	return s.masked
}

// defuse spoils the markers that a file itself holds, as a manual or a committed review may.
func defuse(raw string) string { return strings.ReplaceAll(raw, "[masked:", "[Masked:") }

// Generated says whether the file opens with a code generator's mark.
func (s *Source) Generated() bool { return hasGeneratedHeader(s.raw, false) }

func (s *Source) rawLines() []string {
	if s.Text != s.raw {
		return splitLines(s.raw)
	}
	return s.Lines()
}

// maskedLines returns the lines that masking changed, by number and without their newline.
func (s *Source) maskedLines() map[int]string {
	if !s.Masked() {
		return nil
	}
	masked, lines := map[int]string{}, splitLines(s.masked)
	for i, raw := range s.rawLines() {
		if line := lines[i]; line != raw {
			masked[i+1] = strings.Clone(strings.TrimSuffix(line, "\n"))
		}
	}
	return masked
}

// Record is how the lines from first to last are cited. They must exist; 0 and 0 stand for the whole file.
func (s *Source) Record(first, last int) Record {
	record := Record{
		Ref: string(s.Side) + ":" + s.Path, Kind: SourceRecord, Revision: s.revision,
		Path: s.Path, StartLine: first, EndLine: last, TextAvailable: true,
	}
	text := s.blob
	if first > 0 {
		record.Ref += fmt.Sprintf(":%d-%d", first, last)
		text = strings.Join(s.rawLines()[first-1:last], "")
	}
	record.SHA256 = digest.Bytes(text)
	return record
}

// numbered shows the lines from first to last, clipped.
func (s *Source) numbered(first, last int) string {
	var text strings.Builder
	for i, line := range s.Lines()[first-1 : last] {
		text.WriteString(strconv.Itoa(first+i) + " " + clip(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return text.String()
}

// clip shortens a line that is shown only to point at it.
func clip(line string) string { return plaintext.Clip(strings.TrimRight(line, "\r"), 200) }
