package coverage

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

var errUnknown = errors.New("not a coverage report; give LCOV, Cobertura XML, or the file of `go test -coverprofile`")

func (t *tally) parse(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("the file is empty; the tests may have ended before writing it")
	case bytes.HasPrefix(data, []byte("mode:")):
		return t.parseGo(string(data))
	case data[0] == '<':
		return t.parseCobertura(data)
	case bytes.HasPrefix(data, []byte("SF:")) || bytes.Contains(data, []byte("\nSF:")):
		return t.parseLCOV(string(data))
	}
	return errUnknown
}

// parseGo reads lines such as "example.test/mill/wheel.go:3.14,5.2 1 0". Joined profiles repeat the first line.
func (t *tally) parseGo(text string) error {
	var file string
	var add func(int, int, bool)
	number := 0
	for line := range strings.Lines(text) {
		if number, line = number+1, strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "mode:") {
			continue
		}
		colon := strings.LastIndexByte(line, ':')
		fields := strings.FieldsFunc(line[colon+1:], func(r rune) bool { return r == '.' || r == ',' || r == ' ' })
		if colon <= 0 || len(fields) != 6 {
			return fmt.Errorf("line %d is cut short, or no part of a Go profile; write the report again", number)
		}
		if line[:colon] != file {
			file, add = line[:colon], t.file(line[:colon])
		}
		first, _ := strconv.Atoi(fields[0]) // What is no number covers no line.
		last, _ := strconv.Atoi(fields[2])
		if fields[4] != "0" {
			add(first, last, fields[5] != "0")
		}
	}
	return nil
}

func (t *tally) parseLCOV(text string) error {
	var add func(int, int, bool)
	for line := range strings.Lines(text) {
		switch kind, value, _ := strings.Cut(strings.TrimSpace(line), ":"); {
		case kind == "SF":
			add = t.file(value)
		case kind == "end_of_record":
			add = nil
		case kind == "DA" && add != nil:
			at, rest, _ := strings.Cut(value, ",")
			hits, _, _ := strings.Cut(rest, ",")
			addLine(add, at, hits)
		}
	}
	if add != nil {
		return errors.New("the LCOV is truncated; write the report again")
	}
	return nil
}

func addLine(add func(int, int, bool), at, hits string) {
	line, lineErr := strconv.Atoi(at)
	count, countErr := strconv.ParseFloat(hits, 64)
	if lineErr == nil && countErr == nil {
		add(line, line, count != 0)
	}
}

func (t *tally) parseCobertura(data []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // The text is decoded already.
	var roots []string
	var add func(int, int, bool)
	for isFirst := true; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the XML is truncated or malformed: %w", err)
		}
		element, isStart := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case !isStart:
			continue
		case isFirst && name != "coverage" || name == "project": // Clover's root has the same name.
			return errUnknown
		case name == "source":
			roots = append(roots, "")
			_ = decoder.DecodeElement(&roots[len(roots)-1], &element) // The next token meets the same error.
		case name == "class":
			add = t.file(attribute(element, "filename"), roots...)
		case name == "line" && add != nil:
			addLine(add, attribute(element, "number"), attribute(element, "hits"))
		}
		isFirst = false
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
