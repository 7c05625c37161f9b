package weaktests_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
)

func auditText(t *testing.T, path, text string) []weaktests.Lead {
	outline := syntax.Parse(path, text, syntax.Options{Tests: true})
	if outline.Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	_, signals := weaktests.File(path, text, outline)
	return signals
}

func TestHelpersInOtherFilesCountWhereTheyAssert(t *testing.T) {
	for _, c := range []struct{ path, text, helperPath, helpers string }{
		{"test_a.py", "def test_helped():\n    round_trip(1)\n\ndef test_bare():\n    build(1)\n",
			"tests/kit.py", "def round_trip(x):\n    assert x\n\ndef build(x):\n    return x\n"},
		{"a.test.ts", "it('helped', () => { roundTrip(1) })\nit('bare', () => { build(1) })\n",
			"test/kit.ts", "export const roundTrip = (x) => expect(x).toBe(1)\nexport function build(x) { return x }\n"},
		{"a_spec.rb", "it 'helped' do\n  round_trip 1\nend\nit 'bare' do\n  build 1\nend\n",
			"spec/support/kit.rb", "def round_trip(x)\n  expect(x).to eq 1\nend\ndef build(x)\n  x\nend\ndef it(x)\n  raise x\nend\n"},
	} {
		signals := auditText(t, c.path, c.text)
		signals = weaktests.FindHelpers(signals, []*names.File{names.NewFile(c.helperPath, c.helpers)}).Clear(signals)
		if len(signals) != 1 || !strings.Contains(signals[0].Test, "bare") {
			t.Errorf("%s: got %v", c.path, signals)
		}
	}
}

func TestTheClockCountsOnlyWhereACheckDependsOnIt(t *testing.T) {
	for body, want := range map[string]int{
		"if time.Now().Hour() > 12 {\nt.Fail()\n}":                                1,
		"start := time.Now()\ntook := time.Since(start)\nassert.Less(t, took, 5)": 1,
		"err := Check(time.Now())\nrequire.NoError(t, err)":                       1,
		"now := time.Now()\nlog(now); if now.IsZero() { t.Fail() }":               1,
		"now := time.Now()\nerr := Save(now)\nrequire.NoError(t, err)":            0,
		"require.True(t,\nisOpen(time.Now()))":                                    1,
		"job := Job{\nStarted: time.Now(),\n}\nassert.Empty(t, job.Name)":         0,
		"job.Started = time.Now()\nassert.Empty(t, job.Name)":                     0,
		"start := time.Now()\nassert.True(t, run())\nt.Log(time.Since(start))":    0,
	} {
		if got := auditText(t, "a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n"+body+"\n}\n"); len(got) != want {
			t.Errorf("%q gave %v", body, got)
		}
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
				var got []string
				for _, signal := range auditText(t, path, text) {
					got = append(got, fmt.Sprint(signal.Line, " ", signal.RuleID))
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("signals differ (-want +got):\n%s", diff)
				}
			}
		})
	}
}
