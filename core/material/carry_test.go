package material

import (
	"strings"
	"testing"
)

func TestWhichPassagesAreReadAgain(t *testing.T) {
	const read = "a b c d"
	for now, want := range map[string]string{
		"a b c d": "", "a x c d": "x", "a b x c d": "x", "a b c d d": "d",
		"a b d": "b d", "b c d": "b", "a b c": "c", "a c b d": "a c b d",
	} {
		var got []string
		for i, isFresh := range freshAmong(strings.Fields(now), strings.Fields(read)) {
			if isFresh {
				got = append(got, strings.Fields(now)[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("of %s: got %v, want %q", now, got, want)
		}
	}
}
