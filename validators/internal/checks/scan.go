package checks

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A pattern for code is tried only so often in each stretch of a line, since a try may read as much again.
const triesPerStretch, stretchBytes = 8, 1000

type trigger struct {
	text    string
	check   *check
	pattern *pattern
}

// An index finds the triggers that may start with a token, which is a word or else one byte.
type index struct {
	// sieve holds the languages that have a trigger in each slot, which for most tokens is none.
	sieve  [slots]languages
	bySlot [slots][]trigger
}

const slots = 1 << 12

// addToSlot hashes a token, one byte at a time from slot 0.
func addToSlot(slot uint, c byte) uint { return slot*33 + uint(c) }

var triggers = sync.OnceValue(func() *index {
	ix := &index{}
	for _, c := range allChecks() {
		for i := range c.patterns {
			for text := range strings.SplitSeq(c.patterns[i].on, "|") {
				var slot uint
				for _, b := range []byte(text[:max(lex.WordLength(text), 1)]) {
					slot = addToSlot(slot, b) % slots
				}
				ix.bySlot[slot] = append(ix.bySlot[slot], trigger{text, c, &c.patterns[i]})
				ix.sieve[slot] |= c.patterns[i].in
			}
		}
	}
	return ix
})

// A scanner looks for the patterns of all checks on one side of a file.
type scanner struct {
	file     *report.File
	language languages
	find     finder
	signals  []report.Signal
	// reported keeps a check from firing twice on one line.
	reported map[mention]bool
	warnings map[*check]int
	// tries counts, for the current stretch, the triggers of each pattern.
	tries map[*pattern]int
	// matched holds the patterns that a long line need not be searched for again.
	matched map[*pattern]bool
	// opposite holds the lines that changed on the other side.
	opposite func() map[string]bool
	// inDoubt says that a trigger was passed over, which is code if its hunk starts inside a string.
	inDoubt bool
}

type mention struct {
	ruleID, message string
	level           report.Level
	line            int
}

func addedCode(file report.File, find finder) (signals []report.Signal, inDoubt bool) {
	head := scanSide(file, '+', sdk.Removed(file), find)
	if signals = head.signals; len(signals) == 0 || file.Status == report.Added {
		return signals, head.inDoubt
	}
	// Where the change takes away as many matches of a check as it adds, it has only reworded old code.
	// A secret in place of another is still a new one.
	file.HeadText = ""
	added, removed := countByRule(signals), countByRule(scanSide(file, '-', sdk.Added(file), nil).signals)
	for i, signal := range signals {
		if signal.Level == report.Warning && added[signal.RuleID] <= removed[signal.RuleID] && !strings.HasSuffix(signal.RuleID, "secret") {
			signals[i].Level = report.Notice
		}
	}
	return signals, head.inDoubt
}

func scanSide(file report.File, mark byte, opposite iter.Seq[sdk.Line], find finder) *scanner {
	language, syntax := languageOf(&file)
	sc := &scanner{file: &file, language: language, find: find, reported: map[mention]bool{}, warnings: map[*check]int{}, tries: map[*pattern]int{}, matched: map[*pattern]bool{}}
	sc.opposite = sync.OnceValue(func() map[string]bool {
		lines := map[string]bool{}
		for line := range opposite {
			lines[strings.TrimSpace(line.Text)] = true
		}
		return lines
	})
	readings := []report.File{file}
	if other, differs := withWideCharacters(file); differs {
		readings = append(readings, other)
	}
	for _, reading := range readings {
		for _, x := range excerptsOf(syntax, reading, mark) {
			sc.scan(x)
		}
	}
	return sc
}

// withWideCharacters is the other way to read a file that was not UTF-8. In Shift-JIS, Big5 and GBK a backslash
// or a backtick can be the second half of a character, and then neither escapes nor quotes.
func withWideCharacters(file report.File) (_ report.File, differs bool) {
	isReplaced := func(text string) bool { return strings.Contains(text, "\ufffd") }
	if !isReplaced(file.HeadText) && !slices.ContainsFunc(file.Hunks, func(h report.Hunk) bool { return isReplaced(h.Text) }) {
		return file, false
	}
	widen := func(text string) string {
		wide := compiled(`([^\x00-\x7f])[\\\x60]`).ReplaceAllString(text, "${1}_")
		differs = differs || wide != text
		return wide
	}
	file.HeadText, file.Hunks = widen(file.HeadText), slices.Clone(file.Hunks)
	for i, hunk := range file.Hunks {
		file.Hunks[i].Text = widen(hunk.Text)
	}
	return file, differs
}

func (sc *scanner) scan(x *excerpt) {
	ix := triggers()
	for line := range x.states {
		if !x.nearsChange(line) {
			continue
		}
		if len(sc.matched) > 0 {
			clear(sc.matched)
		}
		stretchEnd := 0
		for text, next := x.Text[:x.starts[line+1]], x.starts[line]; next < len(text); {
			var start int
			var found []trigger
			start, next, found = ix.next(text, next, sc.language)
			if found != nil && start >= stretchEnd {
				clear(sc.tries)
				stretchEnd = start + stretchBytes
			}
			for _, t := range found {
				sc.try(t, x, line, start)
			}
		}
	}
}

// next finds the first token from an offset on that may start a trigger. It is the one loop that sees every byte,
// so it makes no call.
func (ix *index) next(text string, from int, in languages) (start, end int, found []trigger) {
	for at := uint(from); at < uint(len(text)); {
		first, slot := at, uint(text[at])
		if at++; lex.IsWordByte(byte(slot)) {
			for ; at < uint(len(text)) && lex.IsWordByte(text[at]); at++ {
				slot = addToSlot(slot, text[at])
			}
		}
		if ix.sieve[slot%slots]&in != 0 {
			return int(first), int(at), ix.bySlot[slot%slots]
		}
	}
	return 0, len(text), nil
}

func (sc *scanner) try(t trigger, x *excerpt, line, at int) {
	// Some styles put a space before a call's bracket.
	if name, isCall := strings.CutSuffix(t.text, "("); isCall && sc.language&(cFamily|php) != 0 && strings.HasPrefix(x.Text[at:], name+" (") {
		t.text = name + " ("
	}
	end := at + len(t.text)
	if t.pattern.in&sc.language == 0 || !strings.HasPrefix(x.Text[at:], t.text) || !t.check.appliesTo(sc.file) {
		return
	}
	if lex.IsWordByte(x.Text[end-1]) && lex.IsWordByte(x.Text[end]) {
		return
	}
	switch place := t.pattern.place; {
	case place == inCode && x.Code[at] != x.Text[at]:
		sc.inDoubt = sc.inDoubt || x.mayBeMisread(line, at)
		return
	case place == inString && x.Code[at] != lex.Filler:
		return
	}
	if t.pattern.in&otherCode == 0 {
		if sc.tries[t.pattern]++; sc.tries[t.pattern] > triesPerStretch || sc.matched[t.pattern] {
			return
		}
	}
	s := site{excerpt: x, file: sc.file, language: sc.language, find: sc.find, line: line, start: at, end: end, extent: end, sink: sinks[t.check.id]}
	if t.pattern.matches(&s) {
		sc.report(t, &s)
		sc.matched[t.pattern] = x.starts[line+1]-x.starts[line] > stretchBytes
	}
}

func (sc *scanner) report(t trigger, s *site) {
	line, isNew := sc.blame(s)
	signal := t.check.signal(sc.file, report.Head, s.firstLine+line)
	if t.check.scope == keysMilderInTests && sc.file.Test && secretKind(s) == mask.PrivateKey {
		signal.Level = report.Warning
	}
	signal.Message += s.detail
	if t.pattern.excused != nil && t.pattern.excused(s) || signal.Level == report.Warning && s.isAcknowledged() {
		signal.Level = report.Notice
	}
	key := mention{signal.RuleID, signal.Message, signal.Level, signal.Line}
	if !isNew || sc.reported[key] {
		return
	}
	sc.reported[key] = true
	if signal.Level == report.Warning && t.check.maxWarnings > 0 {
		if sc.warnings[t.check]++; sc.warnings[t.check] > t.check.maxWarnings {
			signal.Level = report.Notice
		}
	}
	sc.signals = append(sc.signals, signal)
}

// blame finds the first line of a match that the change wrote, or else its start if the change cut
// lines out of it. A line that was only moved or indented is old, but two masked secrets look alike.
func (sc *scanner) blame(s *site) (line int, isNew bool) {
	last := max(s.lineAt(s.extent-1), s.line)
	for line := s.line; line <= last; line++ {
		if text := s.textLine(line); s.states[line] == changed && (!sc.opposite()[text] || hasSecret(text)) {
			return line, true
		}
	}
	return s.line, slices.Contains(s.states[s.line+1:last+1], followsCut)
}
