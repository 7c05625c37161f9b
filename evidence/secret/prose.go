package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// MaskProse is for what a model, a person or a program says about the code. It hides the echoes and what MaskLog does,
// but leaves the names that sentences about code are full of: mere words that no name is given, and what readers are shown anyway.
func (e Echoes) MaskProse(text string) string {
	text = Mask(e.Mask(text))
	s := &scan{style: plain}
	s.find(text)
	s.spare(func(value string) bool {
		return isOnlyWords(value) && !slices.Contains(s.owned, value) || e.isShown != nil && e.isShown(value)
	})
	return s.replace(text)
}

// MaskProse is Echoes.MaskProse where no change is at hand.
func MaskProse(text string) string { return Echoes{}.MaskProse(text) }

// MaskName is for the name of a test, which loses its history if it is masked. Its shape alone is no reason, since an id or a
// digest is a common argument, and an echo that is only words counts only among the arguments.
func (e Echoes) MaskName(name string) string {
	start := strings.IndexAny(name, `[(/="'`)
	if start < 0 && !strings.Contains(name, " ") { // A function's name holds no value.
		return Mask(name)
	}
	if len(e.byPrefix) > 0 {
		arguments := name[max(0, start):]
		e.isShown = func(value string) bool { return start < 0 || !strings.Contains(arguments, value) }
		name = e.Mask(name)
	}
	if name = Mask(name); forceIn(name) == none {
		return name
	}
	s := &scan{style: plain, isProse: true, text: strings.NewReplacer("[", " ", "]", " ").Replace(name)}
	s.search(allRules())
	s.spare(func(value string) bool {
		isGiven := slices.Contains(s.owned, value) && !oddityOf(value).isFamiliar()
		return !isGiven && !slices.ContainsFunc(strings.Split(value, "-"), func(part string) bool { return isLikePassword(part) && !caseNumber().MatchString(part) })
	})
	return s.replace(name)
}

// caseNumber matches what a runner calls an argument that it cannot print.
var caseNumber = lazy.Regexp(`^[a-z_]+\d{1,3}$`)

// spare drops some of the finds that accuse nobody.
func (s *scan) spare(isHarmless func(value string) bool) {
	s.found = slices.DeleteFunc(s.found, func(found span) bool { return found.kind == unaccused && isHarmless(s.text[found.start:found.end]) })
}

// Named lists a file's distinct values that a name gives away, and not their shape alone.
func Named(file, text string) (values []string) {
	s := &scan{file: file, style: styleOf(file), text: text}
	s.search(allRules())
	s.spareCode()
	for _, found := range s.found {
		if v := s.between(found.start, found.end); s.isDistinct(v) {
			values = append(values, strings.Clone(v.text))
		}
	}
	return values
}
