package endpoint

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"slices"
	"unicode"
)

// errDone is the event with which OpenAI's streams end.
var errDone = errors.New("done")

// isStream skips the blanks that keep a connection alive, and says whether server-sent events follow.
// It goes by the text, as a server may ignore the request for a stream, and a proxy may change the content type.
func isStream(body *bufio.Reader) bool {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return false
		}
		if !unicode.IsSpace(r) && r != '\ufeff' {
			_ = body.UnreadRune()                // One has just been read.
			start, _ := body.Peek(len("event:")) // A shorter body is no stream.
			return regexp.MustCompile(`^(|data|event|error|id|retry):`).Match(start)
		}
	}
}

// readEvents calls read with the data of each event, and always ends with an error.
func readEvents(body *bufio.Reader, read func(data []byte) error) error {
	var data []byte
	for {
		line, err := body.ReadBytes('\n')
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "data":
			data = append(data, value...)
		case "error": // llama.cpp's own field.
			data = slices.Concat([]byte(`{"error":`), value, []byte("}"))
		}
		if event := bytes.TrimSpace(data); len(event) > 0 && (err != nil || len(bytes.TrimSpace(line)) == 0) {
			if string(event) == "[DONE]" {
				return errDone
			}
			if err := read(event); err != nil {
				return err
			}
			data = data[:0]
		}
		if err != nil {
			return err
		}
	}
}
