package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	shownMatches   = 100
	longestLiteral = 500
	heldSearches   = 256
)

// Matches is the result of a search at head.
type Matches struct {
	Literal string
	// Shown holds the first matching lines, and Total counts all of them.
	Shown []Match
	Total int
	// Searched counts the files that were read.
	Searched int
	Unread   Unread

	sha256 string
}

// Match is a line that holds the literal. A long line is cut to the part around it.
type Match struct {
	Path string
	Line int
	Text string
}

// Search finds the lines at head that hold a literal, minding case. It sees
// only masked text, so that a secret cannot be guessed piece by piece.
func (c *Change) Search(ctx context.Context, literal string) (*Matches, error) {
	if strings.TrimSpace(literal) == "" || strings.ContainsAny(literal, "\r\n") || len(literal) > longestLiteral || !utf8.ValidString(literal) {
		return nil, fault.Errorf("a search takes a literal of 1 to %d bytes on one line, such as a function's name", longestLiteral)
	}
	c.mu.Lock()
	matches := c.searches[literal]
	c.mu.Unlock()
	if matches != nil {
		return matches, nil
	}
	matches, hash := &Matches{Literal: literal}, sha256.New()
	fmt.Fprintf(hash, "%s\n", literal)
	unread, err := c.Walk(ctx, nil, func(source *Source) error {
		matches.Searched++
		if !strings.Contains(source.masked, literal) {
			return nil
		}
		for i, line := range splitLines(source.masked) {
			if at := strings.Index(line, literal); at >= 0 {
				fmt.Fprintf(hash, "%s\x00%d\n", source.Path, i+1)
				matches.add(Match{source.Path, i + 1, line}, at)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	matches.Unread, matches.sha256 = unread, hex.EncodeToString(hash.Sum(nil))
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.searches) < heldSearches && unread.Missing == 0 {
		c.searches[literal] = matches
	}
	return matches, nil
}

func (m *Matches) add(match Match, at int) {
	const lead = 120
	if m.Total++; m.Total > shownMatches {
		return
	}
	if at > lead {
		match.Text = "…" + strings.ToValidUTF8(match.Text[at-lead/2:], "")
	}
	match.Text = strings.Clone(clip(strings.TrimSpace(match.Text)))
	m.Shown = append(m.Shown, match)
}
