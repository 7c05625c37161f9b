package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/mask"
)

const (
	// A run of base64 is part of a key if it is as long as a key's usual lines, or shorter but unlike a name.
	fullKeyLine, shortestKeyLine = 60, 20
	// widestKeyGap allows for indentation, quotes and header lines between two lines of a body.
	widestKeyGap = 200
)

// privateKey finds the body of a PEM or PGP key, also where its lines are quoted, indented or joined by \n.
// Only the base64 is masked, so that code cannot hide between the two marker lines.
func privateKey(text string, at int) []span {
	label := text[at+len("-----BEGIN"):]
	label = label[:runLength(label, func(c byte) bool { return c == ' ' || isAlphanumeric(c) })]
	if !strings.Contains(label, "PRIVATE KEY") {
		return nil
	}
	var body []span
	start := at + len("-----BEGIN") + len(label)
	for i, bodyEnd := start, start; i < len(text) && i-bodyEnd < widestKeyGap; {
		if strings.HasPrefix(text[i:], "-----END") || strings.HasPrefix(text[i:], "-----BEGIN") {
			break
		}
		size := runLength(text[i:], isBase64)
		if size == 0 {
			if text[i] == '\\' {
				i++ // The n of \n is no part of the body.
			}
			i++
			continue
		}
		run := span{i, i + size, mask.PrivateKey}
		if i += size; isKeyLine(text[run.start:run.end]) || body != nil && size > 1 && endsBody(text[i:]) {
			body, bodyEnd = append(body, run), i
		}
	}
	return body
}

func isKeyLine(run string) bool {
	return len(run) >= fullKeyLine || len(run) >= shortestKeyLine && !isCamelCase(run)
}

// endsBody says whether only punctuation, or PGP's checksum, is left before the closing marker.
func endsBody(rest string) bool {
	gap, _, found := strings.Cut(rest[:min(len(rest), widestKeyGap)], "-----END")
	gap = strings.NewReplacer(`\n`, "", `\r`, "").Replace(gap)
	gap = strings.Trim(gap, " \t\r\n\"'`+,\\#/*")
	return found && (gap == "" || len(gap) == 5 && gap[0] == '=')
}
