package remedy

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestAnEditFollowsItsLinesOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.IntRange(1, 12).Draw(t, "start")
		end := rapid.IntRange(start, min(start+2, 12)).Draw(t, "end")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		var reviewed, now, original string
		var want int
		var touched, neared bool
		for n := 1; n <= 12; n++ {
			line := fmt.Sprintln("line", n)
			if reviewed += line; start <= n && n <= end {
				original += line
			}
			change := rapid.SampledFrom([]string{"", "", "", "", "", "", "insert", "delete"}).Draw(t, "change")
			if change == "insert" {
				now += fmt.Sprintln("before", n)
			}
			if n == start {
				want = 1 + strings.Count(now, "\n")
			}
			if change != "delete" {
				now += line
			}
			touched = touched || start <= n && n <= end && (change == "delete" || change == "insert" && n > start)
			neared = neared || change != "" && start <= n && n <= end+1
		}
		edits := []report.Edit{{Path: "f", StartLine: start, EndLine: end, Original: original}}
		err := follow("f", edits, []byte(reviewed), []byte(strings.ReplaceAll(now, "\n", ending)))
		if touched && err == nil || !neared && err != nil || err == nil && edits[0].StartLine != want {
			t.Fatalf("%v, at line %d of\n%s", err, edits[0].StartLine, now)
		}
	})
}
