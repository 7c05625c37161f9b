package lex

import (
	"path"
	"slices"
	"strings"
)

type heredoc struct {
	name     string
	quote    Quote
	start    int
	isScript bool
}

// heredocOpening reads <<NAME, <<~NAME or <<-'NAME', and leaves the body for the next line.
func (l *lexer) heredocOpening(start int) int {
	marker, found := strings.CutPrefix(l.text[start:], l.Heredoc)
	if l.Heredoc == "" || !found || start > 0 && l.text[start-1] == '<' || l.SpacedComments && l.inArithmetic(start) {
		return start + 1
	}
	name := strings.TrimLeft(marker, "-~")
	if !l.PercentLiterals { // The shell allows a space here, where Ruby would append.
		name = strings.TrimLeft(name, " ")
	}
	doc := heredoc{start: start, quote: Quote{Hole: l.Quotes[0].Hole, Sigils: l.Quotes[0].Sigils, Expands: l.Quotes[0].Expands, Reach: ManyLines}}
	if strings.HasPrefix(name, "'") || l.SpacedComments && strings.TrimLeft(name, `"\`) != name {
		doc.quote = Quote{Reach: ManyLines}
	}
	isPlain := len(name) == len(marker) || marker[0] == ' '
	name = strings.TrimPrefix(name, `\`)
	quoted := strings.TrimLeft(name, "'\"`")
	doc.name = l.heredocName(name[:len(name)-len(quoted)], quoted)
	// In Ruby, or with the start of the file out of view, a bare name after an operand must be in capitals to be no shift: 1<<n.
	previous, _ := l.previous(start)
	mayShift := (l.PercentLiterals || l.fragment) && strings.IndexByte("=(,", previous) < 0
	if doc.name == "" || l.isHeld(start, doc.name) || isPlain && quoted == name && (doc.name[0] < 'A' || doc.name[0] > 'Z' && mayShift) {
		return start + 1
	}
	if l.Scripts != nil {
		l.instruct(&doc)
	}
	l.pending = append(l.pending, doc)
	return min(len(l.text)-len(quoted)+len(doc.name)+len(name)-len(quoted), len(l.text))
}

// heredocName is the name that text starts with. In quotes, or in the shell, it may be more than a word.
func (l *lexer) heredocName(mark, text string) string {
	const longest = 100
	ends := mark + "\r\n"
	if mark == "" && l.SpacedComments {
		ends += " \t;&|<>()'\"`"
	} else if mark == "" {
		return text[:WordLength(text)]
	}
	return text[:max(strings.IndexAny(text[:min(len(text), longest)], ends), 0)]
}

// instruct applies a Dockerfile's rules: COPY writes a heredoc as it is, and RUN runs one that it gives to no program but a shell.
func (l *lexer) instruct(doc *heredoc) {
	const near = 200
	before := l.text[max(doc.start-near, 0):doc.start]
	line := before[strings.LastIndexByte(before, '\n')+1:] + l.text[doc.start:min(l.lineEnd(doc.start), doc.start+near)]
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(line)), func(word string) bool {
		return word == "run" || word == "onbuild" || word[0] == '-' || word[0] == '<'
	})
	if len(words) > 0 && (words[0] == "copy" || words[0] == "add") {
		doc.quote = Quote{Reach: ManyLines}
		return
	}
	doc.isScript = len(words) == 0 || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"sh", "ash", "bash", "dash", "zsh"}, path.Base(word))
	})
}

// inArithmetic says whether the shell's (( stands open shortly before i.
func (l *lexer) inArithmetic(i int) bool {
	before := string(l.code[max(i-120, 0):i])
	return strings.LastIndex(before, "((") > max(strings.LastIndex(before, "))"), strings.LastIndexByte(before, '\n'))
}

func (l *lexer) heredocBodies(i int) int {
	pending := l.pending
	l.pending = nil
	for _, doc := range pending {
		end := i
		for end < len(l.text) && !l.endsHeredoc(l.text[end:l.lineEnd(end)], doc.name) {
			end = min(l.lineEnd(end)+1, len(l.text))
		}
		if end == len(l.text) {
			l.leftOpen(doc.start, l.Heredoc, doc.name)
		}
		l.heredocBody(i, end, doc)
		i = min(l.find(end, doc.name)+len(doc.name), len(l.text))
		l.fill(end, i, Filler)
	}
	return i
}

func (l *lexer) heredocBody(start, end int, doc heredoc) {
	defer l.cut(end)()
	if doc.isScript {
		l.script(start, l.text[start:])
	} else {
		l.literal(start, start, end, doc.quote)
	}
}

func (l *lexer) endsHeredoc(line, name string) bool {
	rest, found := strings.CutPrefix(strings.Trim(line, " \t\r"), name)
	return found && (rest == "" || l.Tags && !IsNameByte(rest[0]))
}
