package names

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// filter is a Bloom filter of a file's words, and again of those that it may declare. It takes a bit for each byte of text.
// Its cells are of 8 bytes. As a string it can be part of a kept record.
type filter string

func hashOf(word string) uint64 { return xxhash.Sum64String(word) }

// asDeclared is the second hash of a word.
func asDeclared(hash uint64) uint64 { return bits.RotateLeft64(hash, 11) * 0x9e3779b97f4a7c15 }

func newFilter(text string, row *language.Language) filter {
	cells := make([]byte, 8<<bits.Len(uint(len(text)/64+8)))
	add := func(hash uint64) {
		at, mask := place(hash, len(cells))
		binary.LittleEndian.PutUint64(cells[at:], binary.LittleEndian.Uint64(cells[at:])|mask)
	}
	for word, mayDeclare := range rawWords(text, row) {
		hash := hashOf(word)
		if add(hash); mayDeclare {
			add(asDeclared(hash))
		}
	}
	return filter(cells)
}

// place is where a word's cell starts in a filter of some size, and the word's bits there.
func place(hash uint64, size int) (at int, mask uint64) {
	return 8 * (int(hash>>32) & (size/8 - 1)), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (f filter) cell(at int) uint64 { return binary.LittleEndian.Uint64([]byte(f[at : at+8])) }

// has is true of every word for a file outside any index, which has no filter.
func (f filter) has(hash uint64) bool {
	if f == "" {
		return true
	}
	at, mask := place(hash, len(f))
	return f.cell(at)&mask == mask
}

// wordIndex finds, once for each word, the files that may hold it.
type wordIndex struct {
	tabulate sync.Once
	tables   []filterTable

	mu    sync.RWMutex
	known map[string]*wordFiles
}

// wordFiles are in the order of their paths. Of most words only the count is wanted, so the lists are made later.
type wordFiles struct {
	count              int
	list               sync.Once
	holders, declarers []*File
}

func (w *wordIndex) counted(word string, files []*File) *wordFiles {
	if len(files) == 0 {
		return &wordFiles{}
	}
	w.tabulate.Do(func() { w.tables, w.known = tablesOf(files), map[string]*wordFiles{} })
	w.mu.RLock()
	found := w.known[word]
	if w.mu.RUnlock(); found != nil {
		return found
	}
	found = &wordFiles{}
	w.eachHolder(hashOf(word), func(int) { found.count++ })
	w.mu.Lock()
	defer w.mu.Unlock()
	w.known[word] = found
	return found
}

func (w *wordIndex) listed(word string, files []*File) *wordFiles {
	found := w.counted(word, files)
	found.list.Do(func() {
		if found.count == 0 {
			return
		}
		numbers, hash := make([]int32, 0, found.count), hashOf(word)
		w.eachHolder(hash, func(number int) { numbers = append(numbers, int32(number)) })
		slices.Sort(numbers)
		found.holders = make([]*File, len(numbers))
		for i, number := range numbers {
			if found.holders[i] = files[number]; files[number].words.has(asDeclared(hash)) {
				found.declarers = append(found.declarers, files[number])
			}
		}
	})
	return found
}

func (w *wordIndex) eachHolder(hash uint64, visit func(number int)) {
	for _, t := range w.tables {
		at, mask := place(hash, t.size)
		for column, cell := range t.cells[at/8*len(t.files):][:len(t.files)] {
			if cell&mask == mask {
				visit(t.files[column])
			}
		}
	}
}

// filterTable is the filters of one size, transposed, so that the files that may hold a word are found in one run of memory.
type filterTable struct {
	files []int
	size  int
	cells []uint64
}

func tablesOf(files []*File) (tables []filterTable) {
	bySize := map[int][]int{}
	for number, f := range files {
		bySize[len(f.words)] = append(bySize[len(f.words)], number)
	}
	for size, numbers := range bySize {
		table := filterTable{numbers, size, make([]uint64, size/8*len(numbers))}
		for column, number := range numbers {
			for row := range size / 8 {
				table.cells[row*len(numbers)+column] = files[number].words.cell(8 * row)
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// rawWords yields every word of a text, and whether it may be declared there. That errs towards yes: it only saves parsing.
func rawWords(text string, row *language.Language) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for line := range strings.Lines(text) {
			trimmed := strings.TrimLeft(line, " \t")
			isProse := strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "* ") || strings.HasPrefix(trimmed, "# ") && row.Family != "c"
			previous := ""
			for at, word := range lex.Words(trimmed) {
				if !yield(word, !isProse && mayDeclare(row, word, trimmed[max(0, at-reach):at], previous, trimmed[at+len(word):])) {
					return
				}
				previous = word
			}
		}
	}
}

func mayDeclare(row *language.Language, word, before, previous, after string) bool {
	before = strings.TrimRight(before, " \t")
	switch {
	case after == "":
		return true
	case after[0] == '.' || strings.HasPrefix(after, "->"):
		return false
	case before == "" && after[0] == '(' && row.AssignmentDeclares: // These languages put a keyword before a function, so this is a call.
		return false
	case before == "": // Outside C, a capital may begin an enum's last constant, which looks like a call.
		return after[0] != '(' || !strings.HasSuffix(strings.TrimSpace(after), ");") || row.Family == "javascript" || row.Family != "c" && unicode.IsUpper(rune(word[0]))
	case previous == "case" && row.Family == "php": // As in an enum.
		return true
	}
	switch before[len(before)-1] {
	case '.': // As in "exports.a = ", and Go's embedded "*sync.Pool".
		return strings.HasPrefix(after, " = ") || declaresAfterDot(before) ||
			row.Family == "go" && len(strings.TrimPrefix(before, "*")) == len(previous)+1 && strings.IndexByte("\r\n[`/", (strings.TrimLeft(after, " \t") + "\n")[0]) >= 0
	case '!':
		return previous == "macro_rules"
	case '(', '=', '[', '+', '-', '|', '%', '<':
		return false
	case '>':
		return !strings.HasSuffix(before, "->")
	}
	switch previous {
	case "return", "new", "if", "await", "throw", "case", "extends", "implements", "import", "instanceof":
		return !strings.HasSuffix(before, previous)
	}
	// A type stands before the name that it declares, unless a keyword stands before it.
	isType := len(after) > 1 && after[0] == ' ' && (lex.IsNameByte(after[1]) || after[1] == '*') && row.TypeFirst
	return !isType || slices.Contains(declaringWords, previous) || isCapitals(previous) || isCapitals(after[1:][:lex.WordLength(after[1:])])
}

// declaresAfterDot knows the start of "def self.a", "fun A.b" and "val A.b".
func declaresAfterDot(before string) bool {
	return strings.HasPrefix(before, "def ") || strings.Contains(before, "fun ") ||
		(strings.Contains(before, "val ") || strings.Contains(before, "var ")) && !strings.Contains(before, "=")
}

var declaringWords = []string{"class", "interface", "enum", "record", "struct", "union", "define", "object", "val", "var"}
