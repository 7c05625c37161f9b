package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "elixir", Family: "elixir", files: ".ex .exs", tests: suffixTests,
	Syntax: lex.Syntax{Comments: hashes, QuestionMarks: true, Quotes: append(sigils(),
		raw(`~H"""`, `"""`, "{"), raw(`~S"""`, `"""`, ""), raw("~S'''", "'''", ""), lex.Quote{Opening: `~S"`, Closing: `"`},
		lex.Quote{Opening: `"""`, Closing: `"""`, Hole: "#{", Reach: lex.ManyLines}, lex.Quote{Opening: "'''", Closing: "'''", Hole: "#{", Reach: lex.ManyLines},
		lex.Quote{Opening: `"`, Closing: `"`, Hole: "#{", Reach: lex.RarelyManyLines}, lex.Quote{Opening: "'", Closing: "'", Hole: "#{"},
	)},
})

// sigils are the strings such as ~s(a) and ~r/b/. Those with a capital have no holes.
func sigils() (quotes []lex.Quote) {
	for _, ends := range []string{"()", "[]", "{}", "<>", "//", "||"} {
		for _, letter := range []string{"s", "r", "w", "c", "S", "R", "W", "C"} {
			quote := lex.Quote{Opening: "~" + letter + ends[:1], Closing: ends[1:], Reach: lex.ManyLines}
			if letter >= "a" {
				quote.Hole = "#{"
			}
			quotes = append(quotes, quote)
		}
	}
	return quotes
}
