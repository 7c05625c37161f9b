// Package reportgen writes large test reports for benchmarks. The same Run always gives the same bytes.
package reportgen

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

const testsPerSuite = 100

// Run describes one run of a made-up project.
type Run struct {
	Tests int
	// Number seeds the durations and the flaky failures. Names do not depend on it.
	Number int
}

type test struct {
	suite, name string
	seconds     float64
	failed      bool
	skipped     bool
}

// suites yields the tests suite by suite. Of a hundred, one always fails, one is skipped, and one fails now and then.
func (r Run) suites(yield func([]test) bool) {
	names, luck := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, uint64(r.Number)))
	words := []string{"Order", "Invoice", "Refund", "Stock", "Retry", "Empty", "Expired", "Large", "Unicode", "Nested", "Twice"}
	word := func() string { return words[names.IntN(len(words))] }
	for first := 0; first < r.Tests; first += testsPerSuite {
		suite := fmt.Sprintf("%s%d", word(), first/testsPerSuite)
		tests := make([]test, min(testsPerSuite, r.Tests-first))
		for i := range tests {
			tests[i] = test{
				suite:   suite,
				name:    fmt.Sprintf("Test%s%s%s_%d", word(), word(), word(), first+i),
				seconds: luck.ExpFloat64() / 10,
				failed:  i == 7 || i == 21 && luck.IntN(10) == 0,
				skipped: i == 50,
			}
		}
		if !yield(tests) {
			return
		}
	}
}

// JUnit writes the run as JUnit XML.
func (r Run) JUnit(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n")
	for tests := range r.suites {
		fmt.Fprintf(out, "  <testsuite name=\"com.example.shop.%sTest\" tests=\"%d\">\n", tests[0].suite, len(tests))
		for _, t := range tests {
			fmt.Fprintf(out, `    <testcase classname="com.example.shop.%sTest" name="%s" time="%.3f"`, t.suite, t.name, t.seconds)
			switch {
			case t.failed:
				fmt.Fprint(out, ">\n      <failure message=\"expected:&lt;3&gt; but was:&lt;4&gt;\">java.lang.AssertionError\n")
				for depth := range 10 {
					fmt.Fprintf(out, "\tat com.example.shop.%sTest.%s(%[1]sTest.java:%[3]d)\n", t.suite, t.name, 40+depth)
				}
				fmt.Fprint(out, "</failure>\n    </testcase>\n")
			case t.skipped:
				fmt.Fprint(out, "><skipped/></testcase>\n")
			default:
				fmt.Fprint(out, "/>\n")
			}
		}
		fmt.Fprint(out, "  </testsuite>\n")
	}
	fmt.Fprint(out, "</testsuites>\n")
	return out.Flush()
}

// GoTest writes the run as go test -json does.
func (r Run) GoTest(w io.Writer) error {
	out := bufio.NewWriter(w)
	clock := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for tests := range r.suites {
		event := func(action, format string, args ...any) {
			clock = clock.Add(12347 * time.Nanosecond)
			fmt.Fprintf(out, `{"Time":%q,"Action":%q,"Package":"example.com/shop/%s"%s}`+"\n",
				clock.Format(time.RFC3339Nano), action, tests[0].suite, fmt.Sprintf(format, args...))
		}
		event("start", "")
		result := "pass"
		for _, t := range tests {
			event("run", `,"Test":%q`, t.name)
			event("output", `,"Test":%q,"Output":"=== RUN   %[1]s\n"`, t.name)
			action, word := "pass", "PASS"
			if t.failed {
				action, word, result = "fail", "FAIL", "fail"
				event("output", `,"Test":%q,"Output":"    shop_test.go:40: got 4, want 3\n"`, t.name)
			} else if t.skipped {
				action, word = "skip", "SKIP"
			}
			event("output", `,"Test":%q,"Output":"--- %s: %[1]s (%.2[3]fs)\n"`, t.name, word, t.seconds)
			event(action, `,"Test":%q,"Elapsed":%.2f`, t.name, t.seconds)
		}
		event(result, `,"Elapsed":1.5`)
	}
	return out.Flush()
}
