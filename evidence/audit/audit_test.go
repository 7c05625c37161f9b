package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/evidence/audit"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

func TestALargeFileIsAuditedNearTheFocus(t *testing.T) {
	var tests strings.Builder
	for i := range 600 {
		fmt.Fprintf(&tests, "\ndef test_%d():\n    run(%d)\n", i, i)
	}
	text := "def helper():\n    assert ready()\n" + tests.String() + "\ndef test_helped():\n    helper()\n"
	outline := syntax.Parse("test_a.py", text, syntax.Options{Tests: true, Focus: syntax.Spans{{Start: 1802, End: 1805}}})
	if outline.Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	if _, signals := audit.File("test_a.py", text, outline); len(signals) != 1 || signals[0].Test != "test_599" {
		t.Errorf("got %d signals, beginning with %v", len(signals), signals[:min(len(signals), 3)])
	}
}

// Each sample marks the lines that must give a signal with "want RULE". No other line may give one.
func TestSamples(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*")
	mark := regexp.MustCompile(`want ([a-z-]+)`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			for i, line := range strings.Split(string(data), "\n") {
				for _, match := range mark.FindAllStringSubmatch(line, -1) {
					want = append(want, fmt.Sprint(i+1, " ", match[1]))
				}
			}
			for _, text := range []string{string(data), "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n")} {
				outline := syntax.Parse(path, text, syntax.Options{Tests: true})
				if outline.Unparsed == syntax.NoCgo {
					t.Skip("tree-sitter needs cgo")
				}
				_, signals := audit.File(path, text, outline)
				var got []string
				for _, signal := range signals {
					got = append(got, fmt.Sprint(signal.Line, " ", signal.RuleID))
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("signals differ (-want +got):\n%s", diff)
				}
			}
		})
	}
}
