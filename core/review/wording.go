package review

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// enoughEcho is the least echo of a title in a candidate that is about the same thing.
const enoughEcho = 33

// echo is the share, in percent, of a title's telling words that a candidate's title or description has.
// Any defect on a line is told in that line's words, so they count only where the title has no others.
func echo(title string, c report.Candidate) int {
	if strings.EqualFold(title, c.Title) {
		return 101
	}
	telling, said, code := stems(title), stems(c.Title+" "+c.Description), stems(c.Locations[0].Quote)
	if maps.DeleteFunc(telling, func(stem string, _ bool) bool { return code[stem] }); len(telling) == 0 {
		telling, said = stems(title), stems(c.Title)
	}
	all := len(telling)
	maps.DeleteFunc(telling, func(stem string, _ bool) bool { return !said[stem] })
	return 100 * len(telling) / max(all, 1)
}

// stopWords are said of any defect, or name only where it is.
const stopWords = " the and for are was not has have had its can could may might will would should does with without when while from into via " +
	"through this that than then there any all but too never always after before inside possible possibly potential missing lacks " +
	"bug issue problem wrong incorrect cause causes leads use uses used check checked checking error handling " +
	"function method variable value call caller code line loop request response file user input list string object record result name "

// synonyms give one stem to the ways of saying that an error is lost, as the word error itself tells nothing.
var synonyms = strings.NewReplacer("discard", "ignor", "swallow", "ignor")

// word takes a script that has no spaces by the run, and the parts of a camelCase name apart.
var word = lazy.Regexp(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]+|\p{Lu}?\p{Ll}+|[\pL\pM]\p{Lu}*[\p{Lo}\pM]*`)

// stems has the first five letters of each word without its ending or, in a script without spaces, each pair of characters.
func stems(text string) map[string]bool {
	found := map[string]bool{}
	for _, w := range word().FindAllString(text, -1) {
		w = synonyms.Replace(strings.ToLower(w))
		if letters := []rune(w); unicode.In(letters[0], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			for i := range letters[1:] {
				found[string(letters[i:i+2])] = true
			}
		} else if len(w) > 2 && !strings.Contains(stopWords, " "+w+" ") && !strings.Contains(stopWords, " "+strings.TrimSuffix(w, "s")+" ") {
			endings := []string{"ing", "ed", "es", "e", "s", ""}
			ending := endings[slices.IndexFunc(endings, func(e string) bool { return strings.HasSuffix(w, e) && len(w)-len(e) > 2 })]
			letters = letters[:len(letters)-len(ending)]
			found[string(letters[:min(len(letters), 5)])] = true
		}
	}
	return found
}
