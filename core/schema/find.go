package schema

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const reasoningTag = `(?i:think|thought|reason)\w*[>\]▷]`

var (
	reasoningStart = lazy.Regexp(`^\W*` + reasoningTag)
	// reasoningEnd is a closing tag such as </think> or [/THINK], with more to follow.
	reasoningEnd = lazy.Regexp(`/` + reasoningTag + `\s*\S`)
	// nothingMore is what may follow an object that ends its text.
	nothingMore = lazy.Regexp("^[\\s`]*(./" + reasoningTag + `\s*)?$`)
)

// candidate is an object in a text that has some of the answer's keys. One that is broken runs to the text's end.
type candidate struct {
	start, end, keys, tokens int
	broken, inSentence       bool
}

// findAnswer returns the one object, after any reasoning, that has keys of the answer's. Of several it takes one that
// ends the text, even if that is broken, so that no draft passes for the answer; but not if another says more,
// so that no closing example does. It does not guess among others.
func findAnswer(text []byte, fields []field) ([]byte, error) {
	found, inReasoning := candidates(text, fields)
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
	object, endsText := text[last.start:last.end], nothingMore().Match(text[last.end:])
	if inReasoning && !endsText {
		return nil, fault.Errorf("its reasoning goes on after a draft, and no answer follows; end with the one JSON object")
	}
	isRival := func(c candidate) bool {
		return !c.broken && !bytes.Equal(text[c.start:c.end], object) && (!endsText || c.tokens > last.tokens)
	}
	if !last.broken && slices.ContainsFunc(found, isRival) {
		return nil, fault.Errorf("it holds %d JSON objects that could each be the answer; give one, and nothing else", len(found))
	}
	return object, nil
}

// candidates returns those after the reasoning, or else those in it, if nothing comes after it.
func candidates(text []byte, fields []field) (found []candidate, inReasoning bool) {
	var decoder jsontext.Decoder
	inReasoning = reasoningStart().Match(text)
	for at := 0; ; {
		prose, _, more := bytes.Cut(text[at:], []byte("{"))
		start := at + len(prose)
		if reasoningEnd().Match(text[at:min(start+1, len(text))]) {
			found, inReasoning = nil, false
		}
		if !more {
			return found, inReasoning
		}
		decoder.Reset(bytes.NewBuffer(text[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		keys, tokens, err := count(&decoder, fields)
		at = start + int(decoder.InputOffset())
		c := candidate{start, at, keys, tokens, err != nil, endsInSentence(prose) && !errors.Is(err, io.ErrUnexpectedEOF)}
		if c.broken {
			c.end = len(text)
		}
		if keys > 0 {
			found = append(found, c)
		}
	}
}

// count reads one object, as far as it is sound, and counts its keys that are fields, and its tokens.
func count(decoder *jsontext.Decoder, fields []field) (keys, tokens int, err error) {
	for ; ; tokens++ {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			return keys, tokens, err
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
