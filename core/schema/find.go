package schema

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// reasoningEnd is a closing tag such as </think> or [/THINK], with more to follow.
var reasoningEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)/(think|thought|reason)\w*[>\]▷]\s*\S`) })

// candidate is an object in a text that has some of the answer's keys. One that is broken runs to the text's end.
type candidate struct {
	start, end, keys   int
	broken, inSentence bool
}

// findAnswer returns the one object, after any reasoning, that has keys of the answer's. Of several it takes one that
// ends the text, even if that is broken, so that no draft passes for the answer. It does not guess among others.
func findAnswer(text []byte, fields []field) ([]byte, error) {
	found := candidates(text, fields)
	if len(found) == 0 {
		if whole := jsontext.Value(text); whole.Kind() == '{' && !reasoningEnd().Match(text) {
			return text, nil // Decoding it names its faults.
		}
		return nil, fault.Errorf("it is prose or empty, and not valid JSON of the shape that was asked for; give that one JSON object")
	}
	// A sentence may mention a part of the answer.
	most := slices.MaxFunc(found, func(a, b candidate) int { return a.keys - b.keys }).keys
	found = slices.DeleteFunc(found, func(c candidate) bool { return c.inSentence && c.keys < most })
	last := found[len(found)-1]
	object := text[last.start:last.end]
	isRival := func(c candidate) bool { return !c.broken && !bytes.Equal(text[c.start:c.end], object) }
	if len(bytes.Trim(text[last.end:], "` \t\r\n")) > 0 && slices.ContainsFunc(found, isRival) {
		return nil, fault.Errorf("it holds %d JSON objects that could each be the answer; give one, and nothing else", len(found))
	}
	return object, nil
}

func candidates(text []byte, fields []field) (found []candidate) {
	var decoder jsontext.Decoder
	for at := 0; ; {
		prose, _, more := bytes.Cut(text[at:], []byte("{"))
		start := at + len(prose)
		if reasoningEnd().Match(text[at:min(start+1, len(text))]) {
			found = nil
		}
		if !more {
			return found
		}
		decoder.Reset(bytes.NewBuffer(text[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		keys, err := countKeys(&decoder, fields)
		at = start + int(decoder.InputOffset())
		c := candidate{start, at, keys, err != nil, endsInSentence(prose) && !errors.Is(err, io.ErrUnexpectedEOF)}
		if c.broken {
			c.end = len(text)
		}
		if keys > 0 {
			found = append(found, c)
		}
	}
}

// countKeys reads one object, as far as it is sound, and counts its keys that are fields.
func countKeys(decoder *jsontext.Decoder, fields []field) (keys int, err error) {
	for {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			return keys, err
		}
		if _, read := decoder.StackIndex(1); decoder.StackDepth() == 1 && read%2 == 1 && indexOf(fields, token.String()) >= 0 {
			keys++
		}
	}
}

// endsInSentence says whether the last line of text has anything on it but a fence.
func endsInSentence(text []byte) bool {
	line := string(bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:]))
	return line != "" && !strings.HasPrefix(line, "```")
}
