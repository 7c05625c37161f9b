package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// body is a comment that holds whole blocks only, and counts those that it has no room for.
type body struct {
	blocks  []string
	room    int
	leftOut map[string]int
}

const blockSeparator = "\n\n"

func newBody(limit int, head ...string) *body {
	const closingRoom = 1024
	return &body{head, limit - closingRoom - len(strings.Join(head, blockSeparator)), map[string]int{}}
}

func (b *body) add(noun string, blocks ...string) {
	for _, block := range blocks {
		if size := len(block) + len(blockSeparator); size <= b.room {
			b.blocks, b.room = append(b.blocks, block), b.room-size
		} else {
			b.leftOut[noun]++
		}
	}
}

func (b *body) end(foot ...string) string {
	if len(b.leftOut) > 0 {
		nouns := slices.DeleteFunc([]string{"finding", "signal", "section"}, func(noun string) bool { return b.leftOut[noun] == 0 })
		b.blocks = append(b.blocks, fmt.Sprintf("**Left out to fit a comment's size limit: %s.** The other formats have them all.",
			plaintext.Join(", ", nouns, func(noun string) string { return terminal.Count(b.leftOut[noun], noun) })))
	}
	return strings.Join(append(b.blocks, foot...), blockSeparator)
}
