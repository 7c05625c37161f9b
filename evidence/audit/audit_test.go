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
				outline := syntax.ParseWithCalls(path, text)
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
