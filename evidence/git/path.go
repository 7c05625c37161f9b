package git

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// pathName is the name by which a path is known outside this package. JSON cannot carry
// bytes that are not UTF-8, so they are written in octal, as git shows them: caf\351.txt.
// A name that already looks so has its backslashes escaped too, which keeps names distinct.
// A token in a name is masked, and a digest stands in for it.
func pathName(raw string) string {
	if masked := secret.MaskTokens(raw); masked != raw {
		end := mask.Index(masked)
		end += strings.IndexByte(masked[end:], ']') + 1
		raw = masked[:end] + digest.Bytes(raw)[:6] + masked[end:]
	}
	if utf8.ValidString(raw) && (!strings.Contains(raw, `\`) || !octalEscape().MatchString(raw)) {
		return raw
	}
	var name strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRuneInString(raw)
		if r == '\\' || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&name, `\%03o`, raw[0])
		} else {
			name.WriteString(raw[:size])
		}
		raw = raw[size:]
	}
	return name.String()
}

var octalEscape = lazy.Regexp(`\\[0-7]{3}`)

// quote writes a path in the C style that git reads.
func quote(path string) string {
	return `"` + escaper.Replace(path) + `"`
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
