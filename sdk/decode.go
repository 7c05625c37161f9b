package sdk

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

var errSyntax = errors.New("malformed JSON")

// decodeRequest reads a request. Nearly all of a large one is its files, which encoding/json takes
// several times longer to read in a guest than the checks take to run. So this walks the files
// itself, and hands every other value to encoding/json.
func decodeRequest(text string) (Request, error) {
	var request Request
	d := decoder{rest: text}
	d.object(func(key string) {
		switch key {
		case "abi":
			request.ABI = d.int()
		case "op":
			request.Op = Op(d.string())
		case "profile":
			request.Profile = d.string()
		case "profiles":
			d.list('[', ']', func() { request.Profiles = append(request.Profiles, d.string()) })
		case "files":
			d.list('[', ']', func() { request.Files = append(request.Files, d.file()) })
		case "report":
			d.unmarshal(&request.Report)
		case "previous_reports":
			d.unmarshal(&request.PreviousReports)
		case "rules":
			d.unmarshal(&request.Rules)
		default:
			d.skip()
		}
	})
	return request, d.err
}

// decoder consumes JSON text. After the first error it has nothing left to read.
type decoder struct {
	rest string
	err  error
}

func (d *decoder) file() (file report.File) {
	d.object(func(key string) {
		switch key {
		case "path":
			file.Path = d.string()
		case "old_path":
			file.OldPath = d.string()
		case "status":
			file.Status = report.Status(d.string())
		case "language":
			file.Language = d.string()
		case "test":
			file.Test = d.skip() == "true"
		case "head_text":
			file.HeadText = d.string()
		case "hunks":
			d.list('[', ']', func() { file.Hunks = append(file.Hunks, d.hunk()) })
		default:
			d.skip()
		}
	})
	return file
}

func (d *decoder) hunk() (hunk report.Hunk) {
	d.object(func(key string) {
		switch key {
		case "old_start":
			hunk.OldStart = d.int()
		case "new_start":
			hunk.NewStart = d.int()
		case "text":
			hunk.Text = d.string()
		default:
			d.skip()
		}
	})
	return hunk
}

// object calls member to consume the value of each key. A null is the same as no key.
func (d *decoder) object(member func(key string)) {
	d.list('{', '}', func() {
		key := d.string()
		d.expect(':')
		if d.peek() == 'n' {
			d.skip()
		} else {
			member(key)
		}
	})
}

func (d *decoder) list(opening, closing byte, item func()) {
	d.expect(opening)
	for first := true; d.err == nil && d.peek() != closing; first = false {
		if !first {
			d.expect(',')
		}
		item()
	}
	d.expect(closing)
}

// skip consumes any value and returns its text.
func (d *decoder) skip() string {
	next, from := d.peek(), d.rest
	switch next {
	case '{':
		d.object(func(string) { d.skip() })
	case '[':
		d.list('[', ']', func() { d.skip() })
	case '"':
		d.string()
	default:
		if end := strings.IndexAny(from, ",]} \t\r\n"); end > 0 {
			d.rest = from[end:]
		} else {
			d.check(errSyntax)
		}
	}
	return from[:len(from)-len(d.rest)]
}

func (d *decoder) unmarshal(into any) { d.check(json.Unmarshal([]byte(d.skip()), into)) }

func (d *decoder) int() int {
	n, err := strconv.Atoi(d.skip())
	d.check(err)
	return n
}

func (d *decoder) string() string {
	d.expect('"')
	text, escaped := d.rest, false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			d.rest = text[i+1:]
			if escaped {
				return d.unescape(text[:i])
			}
			return text[:i]
		}
	}
	d.check(errSyntax)
	return ""
}

func (d *decoder) unescape(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		if i := strings.IndexByte(`nt"\r/bf`, after[0]); i >= 0 {
			plain.WriteByte("\n\t\"\\\r/\b\f"[i])
			text = after[1:]
			continue
		}
		// What is left is rare: a run of \uXXXX, in which two may make one character.
		run := text[len(before):]
		for text = run; len(text) >= 6 && strings.HasPrefix(text, `\u`); {
			text = text[6:]
		}
		var decoded string
		if len(text) == len(run) || json.Unmarshal([]byte(`"`+run[:len(run)-len(text)]+`"`), &decoded) != nil {
			d.check(errSyntax)
			return ""
		}
		plain.WriteString(decoded)
	}
}

// peek returns the next byte that is not white space, or 0 at the end.
func (d *decoder) peek() byte {
	for ; d.rest != ""; d.rest = d.rest[1:] {
		if d.rest[0] > ' ' {
			return d.rest[0]
		}
	}
	return 0
}

func (d *decoder) expect(b byte) {
	if d.peek() == b {
		d.rest = d.rest[1:]
	} else {
		d.check(errSyntax)
	}
}

func (d *decoder) check(err error) {
	if err != nil && d.err == nil {
		d.rest, d.err = "", err
	}
}
