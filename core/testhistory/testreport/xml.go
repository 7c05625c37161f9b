package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const maxDepth = 200

// readXML reads each root element in turn, so that reports may be concatenated.
func (p *parser) readXML() error {
	x := &xmlScanner{in: p.in}
	for root := range x.children() {
		switch root {
		case "testsuites", "testsuite":
			p.readJUnit(x)
		case "TestRun":
			p.readTRX(x)
		case "test-run", "test-results", "test-suite":
			p.readNUnit(x)
		case "assemblies", "assembly":
			p.readXUnit(x)
		case "coverage", "CoverageSession", "report", "failsafe-summary", "testng-results", "suite", "checkstyle":
			return errCompanion
		default:
			return errUnknown
		}
	}
	if x.err == nil && p.report.Format == "" {
		return errCutXML
	}
	return x.err
}

var errCutXML = errors.New("the XML is truncated; the runner may have been stopped while writing it")

// xmlScanner walks XML element by element. It stands in for encoding/xml, which is several times slower,
// holds each text in memory whole, and refuses the control characters that runners write.
// It expands no declared entity. After an error every loop over children ends.
type xmlScanner struct {
	in  *bufio.Reader
	err error

	// The current start tag. It is valid until the scanner moves on.
	tag        []byte
	name       string
	attributes []attribute
	selfClosed bool

	// open holds the names of the open elements, the innermost last.
	open []string

	isLatin bool
	content excerpt
}

// attribute is a pair of ranges in the tag.
type attribute struct{ name, nameEnd, value, valueEnd int }

// children yields the name of each child of the current element. What the loop does not read is skipped.
func (x *xmlScanner) children() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := len(x.open); len(x.open) >= depth && x.err == nil; {
			started, more := x.next(false)
			if !more || started && len(x.open) == depth+1 && !yield(x.name) {
				return
			}
		}
	}
}

// text reads the current element to its end, and returns an excerpt of all the text in it.
func (x *xmlScanner) text() string {
	x.content.reset()
	for depth := len(x.open); len(x.open) >= depth && x.err == nil; {
		x.next(true)
	}
	return x.decode(x.content.String())
}

// raw returns an attribute as it is written, or nil.
func (x *xmlScanner) raw(name string) []byte {
	for _, a := range x.attributes {
		if string(x.tag[a.name:a.nameEnd]) == name {
			return x.tag[a.value:a.valueEnd]
		}
	}
	return nil
}

func (x *xmlScanner) attr(name string) string {
	return plain(html.UnescapeString(x.decode(string(x.raw(name)))))
}

func (x *xmlScanner) number(name string) int {
	n, _ := strconv.Atoi(cmp.Or(string(x.raw(name)), "0"))
	return n
}

// decode honours a declaration of Latin-1, unless the text proves to be UTF-8.
func (x *xmlScanner) decode(text string) string {
	if x.isLatin && !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text)
	}
	return text
}

// next moves past one piece of markup, and with keep gathers the text on the way.
func (x *xmlScanner) next(keep bool) (started, more bool) {
	if x.selfClosed {
		x.selfClosed = false
		x.pop()
		return false, true
	}
	if !x.skipText(keep) {
		return false, false
	}
	ahead, err := x.in.Peek(2)
	switch {
	case err != nil:
		x.fail(err)
	case ahead[0] == '/':
		x.endTag()
	case ahead[0] == '?':
		x.instruction()
	case string(ahead) == "![":
		_, _ = x.in.Discard(len("![CDATA[")) // The search that follows meets the same error.
		x.skipPast("]]>", keep)
	case string(ahead) == "!-":
		_, _ = x.in.Discard(len("!--")) // These dashes do not close it, as they would in HTML.
		x.skipPast("-->", false)
	case ahead[0] == '!':
		if x.readTag(); bytes.Contains(x.tag, []byte("<!")) {
			x.fail(errors.New("the XML declares entities or other markup, which no test report needs; remove its DOCTYPE"))
		}
	default:
		x.startTag()
		return x.err == nil, true
	}
	return false, true
}

// instruction moves past a processing instruction, in which quotes need not pair up, and notes a declared encoding.
func (x *xmlScanner) instruction() {
	start, _ := x.in.Peek(100) // The search that follows meets the same error.
	declaration, _, _ := strings.Cut(strings.ToLower(string(start)), "?>")
	x.isLatin = x.isLatin || strings.HasPrefix(declaration, "?xml ") && plaintext.Holds(declaration, `iso-8859-1"`, "iso-8859-1'", "windows-1252")
	x.skipPast("?>", false)
}

func (x *xmlScanner) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = errCutXML
	}
	x.err = cmp.Or(x.err, err)
}

// skipText moves past the next "<", and says whether there is one.
func (x *xmlScanner) skipText(keep bool) bool {
	for {
		text, err := x.in.ReadSlice('<')
		if keep {
			x.content.write(html.UnescapeString(strings.TrimSuffix(string(text), "<")))
		}
		switch {
		case err == nil:
			return true
		case errors.Is(err, io.EOF) && len(x.open) == 0:
			return false
		case !errors.Is(err, bufio.ErrBufferFull):
			x.fail(err)
			return false
		}
	}
}

func (x *xmlScanner) skipPast(end string, keep bool) {
	for {
		window, err := x.in.Peek(max(len(end), x.in.Buffered()))
		if err != nil {
			x.fail(err)
			return
		}
		length := bytes.Index(window, []byte(end))
		found, skip := length >= 0, length+len(end)
		if !found {
			length = len(window) - len(end) + 1 // The rest may be the start of end.
			skip = length
		}
		if keep {
			x.content.write(string(window[:length]))
		}
		if _, _ = x.in.Discard(skip); found { // Peek has shown that the bytes are there.
			return
		}
	}
}

// readTag reads up to the first ">" outside quotes, and notes the attributes.
func (x *xmlScanner) readTag() {
	x.tag, x.attributes = x.tag[:0], x.attributes[:0]
	for at, opened := 0, -1; ; {
		chunk, err := x.in.ReadSlice('>')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			x.fail(err)
			return
		}
		x.tag = append(x.tag, chunk...)
		for tag := x.tag; at < len(tag); at++ {
			if opened < 0 {
				if tag[at] == '"' || tag[at] == '\'' {
					opened = at
				}
				continue
			}
			length := bytes.IndexByte(tag[at:], tag[opened])
			if length < 0 {
				at = len(tag)
				break
			}
			at += length
			x.addAttribute(opened, at)
			opened = -1
		}
		if opened < 0 && err == nil {
			return
		}
	}
}

// addAttribute notes the attribute whose quotes stand at opened and closed.
func (x *xmlScanner) addAttribute(opened, closed int) {
	const most = 100
	end := opened
	for end > 0 && (x.tag[end-1] == '=' || x.tag[end-1] <= ' ') {
		end--
	}
	start := end
	for start > 0 && x.tag[start-1] > '\'' { // White space and both quotes are at or below it.
		start--
	}
	if len(x.attributes) < most {
		x.attributes = append(x.attributes, attribute{start, end, opened + 1, closed})
	}
}

// tagName returns the name that tag starts with, without its namespace.
func tagName(tag []byte) string {
	end := bytes.IndexFunc(tag, func(r rune) bool { return r <= ' ' || r == '/' || r == '>' })
	name := tag[:max(end, 0)]
	return string(name[bytes.LastIndexByte(name, ':')+1:])
}

func (x *xmlScanner) startTag() {
	x.readTag()
	x.name, x.selfClosed = tagName(x.tag), bytes.HasSuffix(x.tag, []byte("/>"))
	x.open = append(x.open, x.name)
	if x.name == "" {
		x.fail(errors.New(`the XML is malformed: it has a "<" that is not escaped`))
	}
	if len(x.open) > maxDepth {
		x.fail(fmt.Errorf("the XML nests deeper than the limit of %d elements", maxDepth))
	}
}

func (x *xmlScanner) endTag() {
	x.readTag()
	name := tagName(bytes.TrimPrefix(x.tag, []byte("/")))
	if len(x.open) == 0 || name != x.open[len(x.open)-1] {
		x.fail(fmt.Errorf("the XML is malformed: </%.40s> closes no such element", name))
		return
	}
	x.pop()
}

func (x *xmlScanner) pop() { x.open = x.open[:len(x.open)-1] }
