package git

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// pathName is the name by which a path is known outside this package. JSON cannot carry
// bytes that are not UTF-8, so they are written in octal, as git shows them: caf\351.txt.
// A name that already looks so has its backslashes escaped too, which keeps names distinct.
func pathName(raw string) string {
	if utf8.ValidString(raw) && !hasOctalEscape(raw) {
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

func hasOctalEscape(text string) bool {
	for {
		_, rest, found := strings.Cut(text, `\`)
		if !found || len(rest) < 3 {
			return false
		}
		if strings.Trim(rest[:3], "01234567") == "" {
			return true
		}
		text = rest
	}
}

// quote writes a path in the C style that git reads.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
