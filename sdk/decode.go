package sdk

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/bits"
	"slices"
	"strconv"

	"github.com/qa-orch/qa-orch/sdk/report"
)

var errSyntax = errors.New("malformed JSON")

// decodeRequest reads a request. Nearly all of a large one is its files, which encoding/json takes
// several times longer to read in a guest than the checks take to run. So this walks the files
// itself, and hands every other value to encoding/json.
func decodeRequest(text []byte) (Request, error) {
	var request Request
	d := decoder{rest: text, scratch: make([]byte, len(text))}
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
	rest []byte
	// scratch has room for any one string.
	scratch []byte
	err     error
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
			file.Test = string(d.skip()) == "true"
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
func (d *decoder) skip() []byte {
	next, from := d.peek(), d.rest
	switch next {
	case '{':
		d.object(func(string) { d.skip() })
	case '[':
		d.list('[', ']', func() { d.skip() })
	case '"':
		d.string()
	default:
		if end := bytes.IndexAny(from, ",]} \t\r\n"); end > 0 {
			d.rest = from[end:]
		} else {
			d.check(errSyntax)
		}
	}
	return from[:len(from)-len(d.rest)]
}

func (d *decoder) unmarshal(into any) { d.check(json.Unmarshal(d.skip(), into)) }

func (d *decoder) int() int {
	n, err := strconv.Atoi(string(d.skip()))
	d.check(err)
	return n
}

// string is the hot loop. It calls nothing for plain text, since a call is dear in WebAssembly.
func (d *decoder) string() string {
	d.expect('"')
	text, plain, n := d.rest, d.scratch, 0
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			binary.LittleEndian.PutUint64(plain[n:], word)
			run := plainBytes(word)
			if n, i = n+run, i+run; run < 8 {
				break
			}
		}
		b := text[i]
		if b == '"' {
			d.rest = text[i+1:]
			return string(plain[:n])
		}
		if b == '\\' && i+1 < len(text) {
			if b = shortEscapes[text[i+1]]; b == 0 {
				decoded, size := d.unicodeEscapes(text[i:])
				n, i = n+copy(plain[n:], decoded), i+size-1
				continue
			}
			i++
		}
		plain[n] = b
		n++
	}
	d.check(errSyntax)
	return ""
}

// plainBytes counts how many of eight bytes come before the first quote or backslash.
func plainBytes(word uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	quotes, backslashes := word^'"'*ones, word^'\\'*ones // A match is now a zero byte.
	return bits.TrailingZeros64(((quotes-ones)&^quotes|(backslashes-ones)&^backslashes)&highs) / 8
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unicodeEscapes decodes the run of \uXXXX that text starts with, in which two may make one character.
func (d *decoder) unicodeEscapes(text []byte) (decoded string, size int) {
	const one = len(`\uXXXX`)
	for size+one <= len(text) && text[size] == '\\' && text[size+1] == 'u' {
		size += one
	}
	if size == 0 || json.Unmarshal(slices.Concat([]byte(`"`), text[:size], []byte(`"`)), &decoded) != nil {
		d.check(errSyntax)
		return "", len(text)
	}
	return decoded, size
}

// peek returns the next byte that is not white space, or 0 at the end.
func (d *decoder) peek() byte {
	for ; len(d.rest) > 0; d.rest = d.rest[1:] {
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
		d.rest, d.err = nil, err
	}
}
