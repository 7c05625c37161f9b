package review

import (
	"os"
	"strings"
	"testing"
)

// Words cannot tell all: each file has thirty pairs, of which three are misjudged.
func TestARewordingIsToldFromAnotherDefect(t *testing.T) {
	for file, c := range map[string]struct {
		isSame    bool
		mostWrong int
	}{"rewordings": {true, 3}, "other_defects": {false, 3}} {
		text, err := os.ReadFile("testdata/" + file + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		var wrong []string
		for _, row := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			cells := strings.Split(row, " | ")
			later := candidateAt("F-01", 1, cells[0])
			later.Title, later.Description = cells[2], cells[3]
			if (echo(cells[1], later) >= enoughEcho) != c.isSame {
				wrong = append(wrong, row)
			}
		}
		if len(wrong) > c.mostWrong {
			t.Errorf("misjudged %s:\n%s", file, strings.Join(wrong, "\n"))
		}
	}
}

func TestWordsOfAnyDefectJoinNoTwo(t *testing.T) {
	for dismissed, other := range map[string]string{
		"Missing ownership check on record": "Missing null check on record", "Possible rounding error": "Possible encoding error",
		"Wrong timeout handling": "Wrong locale handling", "Owner is not checked": "Length is not checked",
	} {
		later := candidateAt("F-01", 1, "return db.get(uid)")
		if later.Title, later.Description = other, other; echo(dismissed, later) >= enoughEcho {
			t.Errorf("%q is taken for %q", other, dismissed)
		}
	}
}
