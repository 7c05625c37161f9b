package testreport

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// goEvent is one line of go test -json. Its fields are valid until the next line is decoded.
type goEvent struct {
	action, pkg, test, output, importPath, failedBuild []byte
	elapsed                                            float64
}

// isGoFraming says whether a line only announces what another event says. Half of a stream's lines do.
// The pattern cannot match inside a string, where its quotes would be escaped.
func isGoFraming(line []byte) bool {
	_, output, _ := bytes.Cut(line, []byte(`Output":"`))
	return bytes.HasSuffix(output, []byte("\"}\n")) &&
		(bytes.HasPrefix(output, []byte("=== RUN ")) || bytes.HasPrefix(output, []byte("--- PASS: ")) ||
			bytes.HasPrefix(output, []byte("=== PAUSE ")) || bytes.HasPrefix(output, []byte("=== CONT ")))
}

// goEventDecoder decodes events without allocating.
type goEventDecoder struct {
	line    bytes.Buffer
	decoder jsontext.Decoder
	event   goEvent
}

func (d *goEventDecoder) decode(line []byte) (*goEvent, bool) {
	e := &d.event
	*e = goEvent{e.action[:0], e.pkg[:0], e.test[:0], e.output[:0], e.importPath[:0], e.failedBuild[:0], 0}
	d.line = *bytes.NewBuffer(line)
	d.decoder.Reset(&d.line, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := d.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	for d.decoder.PeekKind() != '}' {
		name, err := d.decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		field, isElapsed := e.field(name), string(name) == `"Elapsed"`
		value, err := d.decoder.ReadValue()
		switch {
		case err != nil:
			return nil, false
		case isElapsed:
			e.elapsed, _ = strconv.ParseFloat(string(value), 64)
		case field == nil || value.Kind() != '"':
		case bytes.IndexByte(value, '\\') < 0:
			*field = append(*field, value[1:len(value)-1]...)
		default:
			*field, _ = jsontext.AppendUnquote(*field, value) // Invalid UTF-8 is replaced, and reported.
		}
	}
	return e, len(e.action) > 0
}

func (e *goEvent) field(quotedName []byte) *[]byte {
	switch string(quotedName) {
	case `"Action"`:
		return &e.action
	case `"Package"`:
		return &e.pkg
	case `"Test"`:
		return &e.test
	case `"Output"`:
		return &e.output
	case `"ImportPath"`:
		return &e.importPath
	case `"FailedBuild"`:
		return &e.failedBuild
	}
	return nil
}
