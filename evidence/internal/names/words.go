package names

import (
	"iter"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Key is a symbol's name as a word, without the marks of #private, empty? or ~Destructor.
func Key(name string) string {
	for _, word := range lex.Words(name) {
		return word
	}
	return ""
}

// Spelling is the last name in a text, whole: it may have dollar signs, or in Kotlin's backticks any character.
func Spelling(written string) string {
	if _, quoted, isQuoted := strings.Cut(written, "`"); isQuoted {
		quoted, _, _ = strings.Cut(quoted, "`")
		return quoted
	}
	written = strings.TrimRightFunc(written, func(r rune) bool { return !isInName(r) })
	return written[len(strings.TrimRightFunc(written, isInName)):]
}

func isInName(r rune) bool {
	return r == '$' || r > 0x7f && r != '\ufeff' || r < 0x80 && lex.IsWordByte(byte(r))
}

// IsOperator says whether a name is signs, and no word.
func IsOperator(name string) bool { return Key(name) == "" }

// offsetsOf yields each place where word stands whole.
func offsetsOf(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; word != ""; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				return
			}
			at := from + i
			from = at + len(word)
			startsWord := at == 0 || !lex.IsNameByte(text[at-1]) || text[:at] == "\ufeff"
			if startsWord && (from == len(text) || !lex.IsNameByte(text[from])) && !yield(at) {
				return
			}
		}
	}
}

func isCapitalised(name string) bool { return 'A' <= name[0] && name[0] <= 'Z' }

// keywords are those of all languages, with their built-in types. Few are anyone's bare name in another.
const keywords = " abstract and as assert async auto await bool boolean break byte case catch chan char class const constexpr continue def default defer define " +
	"defined del delete do double elif else elsif end endif enum except export extends extern false final finally float fn for foreach from fun func function go goto if " +
	"ifdef ifndef impl implements import in inline instanceof int interface is lambda let long loop map match module mut namespace new nil not null nullptr operator or " +
	"override package pass private protected pub public raise range ref register rescue return select self short signed sizeof static string struct switch synchronized template " +
	"then throw throws true try type typedef typename typeof undefined union unless unsigned until use using val var virtual void volatile when where while with yield " +
	"False None NULL Self True "

// IsKeyword says whether a word is one in any language.
func IsKeyword(word string) bool { return keywordSet()[word] }

var keywordSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(keywords) {
		set[word] = true
	}
	return set
})

// Distinctive says whether a name is made of several words, and so is unlikely to be a library's too.
func Distinctive(name string) bool {
	name = strings.Trim(name, "_")
	for i := 1; i < len(name); i++ {
		if name[i] == '_' || isCapitalised(name[i:]) && !isCapitalised(name[i-1:]) {
			return len(name) >= 6
		}
	}
	return false
}

func isCapitals(word string) bool { return len(word) > 1 && word == strings.ToUpper(word) }
