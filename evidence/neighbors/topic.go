package neighbors

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// topic weighs words. The rarer one is, the more it tells.
type topic map[string]float64

// readTopics weighs the words of the edits, and those that the author wrote about them.
func (s *search) readTopics() {
	s.topic, s.said = topic{}, topic{}
	added, removed := s.readWords(s.Head, s.Added), s.readWords(s.Base, s.Removed)
	for word := range s.topic {
		if added[word] != removed[word] { // The edits bring it into the code, or take it out.
			s.topic[word] *= 2
		}
	}
	for _, word := range lex.Words(s.Messages) {
		s.said[word] = 1
	}
	repeats := map[string]int{}
	for _, word := range lex.Words(s.Head.Text) {
		if s.topic[word]+s.said[word] > 0 {
			repeats[word]++
		}
	}
	s.topic, s.said = s.byRarity(s.topic, repeats), s.byRarity(s.said, repeats)
	const fewFiles, longWord = 4, 12
	s.lost = maps.Clone(s.topic)
	maps.DeleteFunc(s.lost, func(word string, _ float64) bool {
		return repeats[word] > 0 || s.Count(word) > fewFiles || !names.Distinctive(word) && len(word) < longWord
	})
}

// readWords takes in the words of edited lines, and returns those that stand in code, as against a string or a comment.
func (s *search) readWords(f *names.File, spans syntax.Spans) map[string]bool {
	inCode := map[string]bool{}
	for _, span := range spans {
		code := f.Code().Text(span)
		for at, word := range lex.Words(f.Lines().Text(span)) {
			if s.topic[word] = 0.5; at < len(code) && code[at] != ' ' {
				inCode[word] = true
			} else if names.Distinctive(word) {
				s.said[word] = 1
			}
		}
	}
	return inCode
}

// byRarity weighs as many words as the effort allows, by the files that hold them and their repeats in the changed one.
func (s *search) byRarity(shares topic, repeats map[string]int) topic {
	const everywhere = 256 // A word that stands in this many places tells nothing.
	promise, weighed := topic{}, topic{}
	for word, share := range shares {
		if len(word) > 2 && !names.IsKeyword(word) {
			promise[word] = share * float64(len(word))
		}
	}
	for _, word := range promise.best(3 * s.Effort) {
		weighed[word] = shares[word] * max(0, math.Log2(everywhere/float64(1+s.Count(word)+repeats[word])))
	}
	return weighed
}

// best lists up to count words that weigh anything, the heaviest first.
func (t topic) best(count int) []string {
	words := slices.DeleteFunc(slices.Collect(maps.Keys(t)), func(word string) bool { return t[word] <= 0 })
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
	return words[:min(len(words), count)]
}

// held lists the words of a text that weigh anything, once each.
func (t topic) held(text string) (words []string) {
	for _, word := range lex.Words(text) {
		if t[word] > 0 && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func (t topic) heaviestIn(text string) (heaviest string) {
	for _, word := range t.held(text) {
		if t[word] > t[heaviest] {
			heaviest = word
		}
	}
	return heaviest
}

func (t topic) sum(words []string) (sum float64) {
	for _, word := range words {
		sum += t[word]
	}
	return sum
}

// strength counts the doublings of the weight that a text holds, beside one word's.
func (t topic) strength(text, beside string) int {
	return doublings(1 + int(t.sum(slices.DeleteFunc(t.held(text), func(word string) bool { return word == beside }))))
}
