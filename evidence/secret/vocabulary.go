package secret

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
)

// vocabularyText lists the words, and terms such as sha256, that stand in a dozen or more of some 560 open-source packages.
// The names of common products are added, and the words that people like as passwords are left out.
//
//go:embed vocabulary.txt
var vocabularyText string

var vocabulary = sync.OnceValue(func() map[string]bool {
	all := make(map[string]bool, len(vocabularyText)/8)
	for word := range strings.FieldsSeq(vocabularyText) {
		all[word] = true
	}
	return all
})

// lookUp finds a word in either case.
func lookUp[T any](table map[string]T, word string) T {
	var buffer [24]byte
	lower := buffer[:min(len(word), len(buffer))]
	for i := range lower {
		lower[i] = word[i] | 0x20
	}
	return table[string(lower)]
}

// isKnown also knows the forms of a known word.
func isKnown(word string) bool {
	if lookUp(vocabulary(), word) || lookUp(roles(), word) != 0 {
		return true
	}
	for _, ending := range [...]string{"s", "d", "ed", "ing", "ly"} {
		if stem := len(word) - len(ending); stem > 3 && endsIn(word, ending) && lookUp(vocabulary(), word[:stem]) {
			return true
		}
	}
	return len(word) > 6 && isAny(word[:2], "un", "re") && lookUp(vocabulary(), word[2:])
}

// commonPairs marks each two letters that follow each other in ten words of the vocabulary or more.
var commonPairs = sync.OnceValue(func() (common [32][32]bool) {
	var counts [32][32]int
	for word := range words(vocabularyText) {
		for i := 1; i < len(word); i++ {
			a, b := word[i-1]&31, word[i]&31
			counts[a][b]++
			common[a][b] = counts[a][b] >= 10
		}
	}
	return common
})

// hasRarePairs says whether a text's words are hard to pronounce, or too short to tell.
func hasRarePairs(text string) bool {
	common, rare, letters := commonPairs(), 0, 0
	for word := range words(text) {
		if letters += len(word); len(word) == 1 {
			rare++
		}
		for i := 1; i < len(word); i++ {
			if !common[word[i-1]&31][word[i]&31] {
				rare++
			}
		}
	}
	return rare*6 >= letters
}

// words yields the runs of letters in a text with their ends, parted also where their case says so.
func words(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for at := 0; at < len(text); {
			capitals := runLength(text[at:], isCapital)
			size := capitals + runLength(text[at+capitals:], isSmall)
			if capitals > 1 && size > capitals+1 {
				size = capitals - 1 // The last capital of APIKey starts the next word.
			} else if capitals > 1 {
				size = capitals
			}
			if size > 0 && !yield(text[at:at+size], at+size) {
				return
			}
			at += max(size, 1)
		}
	}
}

// oddity measures how a text differs from what programmers write.
type oddity struct {
	// letters counts all of them, and strange those in words that the vocabulary lacks.
	letters, strange int
	// digits counts those that cling to a letter and make no term with it.
	digits int
	// symbols counts those that a password's rules ask for.
	symbols int
	// longest is the size of the longest known word.
	longest int
}

func oddityOf(text string) (o oddity) {
	counted := 0
	for word, end := range words(text) {
		o.letters += len(word)
		start, digits := end-len(word), runLength(text[end:], isDigit)
		if digits > 0 && (lookUp(vocabulary(), text[start:end+digits]) || isAny(word, "rfc", "iso", "pep", "tls")) {
			counted = end + digits
			continue
		}
		for i := start; i > counted && isDigit(text[i-1]); i-- {
			o.digits++
		}
		o.digits, counted = o.digits+digits, end+digits
		switch {
		case len(word) < 3 && (digits > 0 || start > 0 && isAlphanumeric(text[start-1]) && end < len(text) && isAlphanumeric(text[end])):
			o.strange += len(word)
		case len(word) < 3:
		case isKnown(word):
			o.longest = max(o.longest, len(word))
		default:
			o.strange += len(word)
		}
	}
	for i := 1; i < len(text); i++ {
		if strings.IndexByte("!@#$%^&*?~+", text[i]) >= 0 && text[i-1] > ' ' || isSmall(text[i]|0x20) && (text[i-1] == '}' || text[i-1] == ')') {
			o.symbols++
		} else if text[i] == 0xC3 && isAlphanumeric(text[i-1]) { // A letter with an accent.
			o.strange += 2
		}
	}
	return o
}

// isStrange says whether a good part of the text is in no known word.
func (o oddity) isStrange() bool { return o.strange >= 3 && o.strange*4 >= o.letters }

// isFamiliar says whether the text is known words and nothing else.
func (o oddity) isFamiliar() bool { return !o.isStrange() && o.digits < 2 && o.symbols == 0 }
