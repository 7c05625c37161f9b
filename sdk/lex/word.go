package lex

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// IsWordByte says whether c can be part of an ASCII identifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

// wordBytes is a table because three comparisons are three branches, on every byte.
var wordBytes = func() (is [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") {
		is[c] = true
	}
	return is
}()

// IsNameByte also accepts the letters of other scripts.
func IsNameByte(c byte) bool { return wordBytes[c] || c >= utf8.RuneSelf }

// Words yields the offset and text of each name and keyword, which in Source.Code lie outside comments and strings.
func Words(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := len(code) - len(strings.TrimPrefix(code, "\ufeff")); i < len(code); i++ {
			start := i
			for i < len(code) && IsNameByte(code[i]) {
				i++
			}
			if i > start && code[start] > '9' && !yield(start, code[start:i]) {
				return
			}
		}
	}
}

// WordLength is the length of the identifier that text starts with.
func WordLength(text string) int {
	n := 0
	for n < len(text) && IsWordByte(text[n]) {
		n++
	}
	return n
}

// LastWord is the identifier that text ends with.
func LastWord(text string) string {
	i := len(text)
	for i > 0 && IsWordByte(text[i-1]) {
		i--
	}
	return text[i:]
}
