package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

func writeReview(w io.Writer, d *document) error { return WriteJSON(w, d.Review) }

// WriteJSON writes indented JSON. It also escapes the characters that JSON allows but a terminal would act on.
func WriteJSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for rest := encoded.Bytes(); ; {
		at := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
		if at < 0 {
			_, err := w.Write(rest)
			return err
		}
		r, size := utf8.DecodeRune(rest[at:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, rest[:at], r); err != nil {
			return err
		}
		rest = rest[at+size:]
	}
}
