// Package secret finds the values of secrets in text and masks them.
//
// Masking and accusing are apart. Whatever may be a secret is masked, since hiding a literal costs a reviewer
// little. Only what is likely real gets a marker that names a kind, and only such a marker becomes a signal.
//
// A secret is known in four ways: by a vendor's format (formats.go, key.go), by the name that it is given
// (statement.go), by its place in a command or a call (places.go), and by its own shape (loose.go).
package secret

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Hidden replaces a value that may be a secret, but is not likely enough to be one for a signal.
const Hidden = "[masked]"

// unaccused is the kind of a value that becomes Hidden.
const unaccused = ""

// Mask replaces each secret's value with a marker. Every line keeps its number.
// It is for text that may quote a file, and so masks nothing that MaskFile would leave.
func Mask(text string) string { return (&scan{style: code, isExcerpt: true}).mask(text) }

// MaskLog is Mask for a program's output or a person's notes, where a bare word can be a password.
func MaskLog(text string) string { return MaskFile("", text) }

// MaskFile is Mask for the content of a file, whose name tells where a bare word is a literal.
// It also masks random strings that have no name.
func MaskFile(file, text string) string { return (&scan{file: file, style: styleOf(file)}).mask(text) }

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
	return func(yield func(value, kind string) bool) {
		for _, found := range s.found {
			if !slices.Contains(vague, found.kind) && !yield(text[found.start:found.end], found.kind) {
				return
			}
		}
	}
}

// vague are the kinds that name no format, from the one that says most.
var vague = []string{mask.URLPassword, mask.Generic, unaccused}

// MaskCredentials is MaskFile for a file that is meant to hold secrets, where less doubt is due.
func MaskCredentials(file, text string) string {
	return (&scan{file: file, style: styleOf(file), amongSecrets: true}).mask(text)
}

// IsMasked says whether text holds a marker of either sort.
func IsMasked(text string) bool { return strings.Contains(text, Hidden) || len(mask.Kinds(text)) > 0 }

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
	case "shell", "dockerfile", "make", "cmake", "batch", "markdown", "xml", "json":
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
	// amongSecrets makes a likely secret of every value that looks like one.
	amongSecrets bool
	// isExcerpt is set for text that may lack the lines which mark a random string as harmless.
	isExcerpt bool
	found     []span
	// These are how far names, statements, tables, lists, documents and encoded keys have been read, so that none is read twice.
	namesEnd, walked, tableEnd, listEnd, documentEnd, encodedEnd int
}

func (s *scan) add(start, end int, kind string) {
	if kind == unaccused && s.amongSecrets && looksRandom(s.text[start:end]) {
		kind = mask.Generic
	}
	s.found = append(s.found, span{start, end, kind})
}

// rule looks for secrets around an occurrence of its trigger.
type rule struct {
	// trigger has three bytes or more, and is matched in either case.
	trigger string
	find    func(s *scan, at int)
}

// index finds all triggers in one pass, by a table of their first three bytes.
type index struct {
	starts [1 << 15]uint8
	rules  [][]rule
}

// fold squeezes three bytes into a slot that ignores case.
func fold(previous uint16, next byte) uint16 { return (previous<<5 | uint16(next&31)) & (1<<15 - 1) }

func slot(text string) uint16 { return fold(fold(fold(0, text[0]), text[1]), text[2]) }

var (
	formats  = sync.OnceValue(func() *index { return indexOf(append(formatRules(), keyRules()...)) })
	allRules = sync.OnceValue(func() *index { return indexOf(slices.Concat(formatRules(), keyRules(), nameRules(), placeRules())) })
)

func indexOf(rules []rule) *index {
	ix := &index{rules: make([][]rule, 1)}
	for _, r := range rules {
		start := &ix.starts[slot(r.trigger)]
		if *start == 0 {
			*start, ix.rules = uint8(len(ix.rules)), append(ix.rules, nil)
		}
		ix.rules[*start] = append(ix.rules[*start], r)
	}
	return ix
}

// on makes a rule for each of the triggers, which spaces part.
func on(triggers string, find func(*scan, int)) (rules []rule) {
	for trigger := range strings.FieldsSeq(triggers) {
		rules = append(rules, rule{trigger, find})
	}
	return rules
}

// next returns the first place from at on where a trigger may start, or the end of text.
func (ix *index) next(text string, at int) int {
	if at+2 >= len(text) {
		return len(text)
	}
	slot := fold(fold(0, text[at]), text[at+1])
	for i := at + 2; i < len(text); i++ {
		if slot = fold(slot, text[i]); ix.starts[slot&(1<<15-1)] != 0 {
			return i - 2
		}
	}
	return len(text)
}

func (s *scan) mask(text string) string {
	if s.text = text; strings.Count(text, "\r") > strings.Count(text, "\r\n") { // A lone CR ends a line too.
		s.text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	s.search(allRules())
	s.wholeFile()
	s.looseWords()
	return s.replace(text)
}

func (s *scan) search(ix *index) {
	text := s.text
	for at := ix.next(text, 0); at < len(text); at = ix.next(text, at+1) {
		for _, r := range ix.rules[ix.starts[slot(text[at:])]] {
			if end := at + len(r.trigger); end <= len(text) && strings.EqualFold(text[at:end], r.trigger) {
				r.find(s, at)
			}
		}
	}
}

// replace puts a marker in place of each find.
func (s *scan) replace(text string) string {
	if s.ownCredentials(); len(s.found) == 0 {
		return text
	}
	var masked strings.Builder
	copied := 0
	for _, secret := range merged(s.found) {
		masked.WriteString(text[copied:secret.start])
		if copied = secret.end; secret.kind == unaccused {
			masked.WriteString(Hidden)
		} else {
			masked.WriteString(mask.Marker(secret.kind))
		}
	}
	return masked.String() + text[copied:]
}

// merged joins the spans that overlap, under the kind that says most.
func merged(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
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
func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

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
