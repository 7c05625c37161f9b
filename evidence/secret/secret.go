// Package secret finds the values of secrets in text and masks them.
//
// Masking and accusing are apart. Whatever may be a secret is masked, since hiding a literal costs a reviewer
// little. Only what is likely real gets a marker that names a kind, and only such a marker becomes a signal.
//
// A secret is known in four ways: by a vendor's format (formats.go, key.go), by the name that it is given (given.go),
// by being odd and near a word for secrets (near.go, line.go, word.go), and by its own shape (loose.go). What is odd is measured
// against the words that programmers use (vocabulary.go), so that no rule needs to know a call, a command or a language.
package secret

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Hidden replaces a value that may be a secret, but is not likely enough to be one for a signal.
const Hidden = "[masked]"

// unaccused is the kind of a value that becomes Hidden, and numbers of one that becomes Hidden in quotes, so that its code still parses.
const unaccused, numbers = "", "numbers"

// Mask replaces each secret's value with a marker. Every line keeps its number.
// It is for text that may quote a file, and so masks nothing that MaskFile would leave.
func Mask(text string) string { return (&scan{style: code, isExcerpt: true}).mask(text) }

// MaskLog is Mask for a program's output or a person's notes, where a bare word can be a password.
func MaskLog(text string) string { return MaskFile("", text) }

// MaskFile is Mask for the content of a file, whose name tells where a bare word is a literal.
// It also masks random strings that have no name, and the secrets that are known from elsewhere.
func MaskFile(file, text string, known ...string) string {
	return (&scan{file: file, style: styleOf(file), known: known}).mask(text)
}

// MaskTokens masks only the vendors' formats. It is for the name of a file or a branch, which may look like anything.
func MaskTokens(name string) string {
	s := &scan{text: name}
	s.search(formats())
	return s.replace(name)
}

// Tokens yields each vendor's token in text, and each line of a private key, with its kind.
func Tokens(text string) iter.Seq2[string, string] {
	s := &scan{text: text}
	s.search(formats())
	s.escapedFormats()
	return func(yield func(value, kind string) bool) {
		for _, found := range s.found {
			if !slices.Contains(vague, found.kind) && !yield(text[found.start:found.end], found.kind) {
				return
			}
		}
	}
}

// vague are the kinds that name no format, from the one that says most.
var vague = []string{mask.URLPassword, mask.Generic, numbers, unaccused}

// MaskCredentials is MaskFile for a file that is meant to hold secrets, where less doubt is due.
func MaskCredentials(file, text string) string {
	return (&scan{file: file, style: styleOf(file), amongSecrets: true}).mask(text)
}

// style says what an unquoted value is.
type style int

const (
	// code has literals only in quotes.
	code style = iota
	// plain text, such as a script or a log, has literals that end at a space.
	plain
	// settings have literals that run to the end of the line.
	settings
)

func styleOf(file string) style {
	switch language.Of(file) {
	case "yaml", "toml":
		return settings
	case "shell", "dockerfile", "make", "cmake", "batch", "powershell", "markdown", "xml", "json":
		return plain
	case "":
		name := strings.ToLower(path.Base(file))
		if strings.HasPrefix(name, ".env") || endsIn(name, ".env", ".properties", ".ini", ".cfg", ".conf", ".cnf", ".config") {
			return settings
		}
		return plain
	}
	return code
}

// span is the place of a secret's value. It never holds a line break.
type span struct {
	start, end int
	kind       string
}

// scan is one pass over a text.
type scan struct {
	file, text string
	style      style
	// amongSecrets makes a likely secret of every value that looks like one, and isCredential finds odd values under any name.
	amongSecrets, isCredential bool
	// isExcerpt is set for text that may lack the lines which mark a random string as harmless.
	isExcerpt bool
	found     []span
	// owned are the values that a password's name was given, and known those of other files.
	owned, known []string
	// followed are the anchors and variables whose values have been looked for.
	followed []string
	// isProse is set for documents and logs, and lexed is the text without its strings and comments, once that is needed.
	isProse bool
	lexed   string
	// columns are the secret ones of each table that the text has declared.
	columns map[string]map[int]name
	// These are how far names, documents, encoded keys, SQL's lists and, for each force, lines have been read, so that none is read twice.
	namesEnd, documentEnd, encodedEnd, listEnd int
	read, readBelow                            [sure + 1]int
}

func (s *scan) add(start, end int, kind string) {
	if kind == unaccused && s.amongSecrets && looksRandom(s.text[start:end]) {
		kind = mask.Generic
	}
	// A workflow's expression is no part of a secret, and the checks must see it.
	if at := strings.LastIndex(s.lead(start), "${{"); at >= 0 {
		opening := start - len(s.lead(start)) + at
		if start = max(start, opening+len(workflowExpression().FindString(s.after(opening)))); start >= end {
			return
		}
	}
	if at := strings.Index(s.text[start:min(len(s.text), end+2)], "${{"); at >= 0 && start+at < end {
		if size := len(workflowExpression().FindString(s.after(start + at))); size > 0 {
			s.add(min(end, start+at+size), end, kind)
			end = start + at
		}
	}
	if strings.HasPrefix(s.text[end:], "(") && endsIn(s.text[start:end], "@tcp") { // A DSN's network is no part of its password.
		end -= len("@tcp")
	}
	if start < end {
		s.found = append(s.found, span{start, end, kind})
	}
}

var workflowExpression = lazy.Regexp(`^\$\{\{[\w.|&() ]+\}\}`)

func (s *scan) mask(text string) string {
	s.find(text)
	return s.replace(text)
}

func (s *scan) find(text string) {
	if s.text = text; strings.Contains(text, "\r") && strings.Count(text, "\r") > strings.Count(text, "\r\n") { // A lone CR ends a line too.
		s.text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	s.isProse = s.file == "" || language.IsDocument(s.file)
	s.search(allRules())
	s.escapedFormats()
	s.dsnPasswords()
	s.namedFile()
	s.loginFile()
	s.looseWords()
	s.byteLists()
	s.repeats()
	s.encodedTokens()
	s.spareCode()
}

// replace puts a marker in place of each find.
func (s *scan) replace(text string) string {
	for credential := range own.Range { // Here, so that no text that is masked at all can hold one.
		for start, end := range occurrences(s.text, credential.(string)) {
			s.found = append(s.found, span{start, end, unaccused})
		}
	}
	if len(s.found) == 0 {
		return text
	}
	var masked strings.Builder
	copied := 0
	for _, secret := range merged(s.found) {
		secret.start, secret.end = s.withWholeEscapes(copied, secret)
		masked.WriteString(text[copied:secret.start])
		switch copied = secret.end; secret.kind {
		case unaccused:
			masked.WriteString(Hidden)
		case numbers:
			masked.WriteString(`"` + Hidden + `"`)
		default:
			masked.WriteString(mask.Marker(secret.kind))
		}
	}
	return masked.String() + text[copied:]
}

func byStart(a, b span) int { return a.start - b.start }

// merged joins the spans that overlap, under the kind that says most.
func merged(spans []span) []span {
	slices.SortStableFunc(spans, byStart)
	all := spans[:min(1, len(spans))]
	for _, next := range spans[len(all):] {
		last := &all[len(all)-1]
		if next.start >= last.end {
			all = append(all, next)
			continue
		}
		last.end = max(last.end, next.end)
		if slices.Index(vague, next.kind) < slices.Index(vague, last.kind) {
			last.kind = next.kind
		}
	}
	return all
}

// nearby is how far from a name its value, or what says that it has one, may stand.
const nearby = 240

// after is the text from at on, as far as a link may reach.
func (s *scan) after(at int) string { return s.text[at:min(len(s.text), at+nearby)] }

// lead is the text before at on its line, or the last of it.
func (s *scan) lead(at int) string {
	before := s.text[max(0, at-nearby):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// line is the text from at to the end of its line, without the line's ending.
func (s *scan) line(at int) (text string, next int) {
	text, _, _ = strings.Cut(s.text[at:], "\n")
	return strings.TrimRight(text, " \t\r"), min(len(s.text), at+len(text)+1)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// indent counts a list's dash as indentation.
func indent(line string) int {
	return len(line) - len(strings.TrimPrefix(strings.TrimLeft(line, " \t"), "- "))
}

func (s *scan) runStart(at int, belongs func(byte) bool) int {
	for at > 0 && belongs(s.text[at-1]) {
		at--
	}
	return at
}

func (s *scan) runEnd(at int, belongs func(byte) bool) int {
	for at < len(s.text) && belongs(s.text[at]) {
		at++
	}
	return at
}
