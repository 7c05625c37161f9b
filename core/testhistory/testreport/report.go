// Package testreport reads test reports as they stream by: JUnit XML, go test -json, TRX,
// NUnit, xUnit.net, CTRF, TAP, and the JSON of Jest, Vitest, Playwright, Mocha and Cucumber.
// It gives the cases as they stand in the files, less the copies that one run leaves of its results.
package testreport

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Report is what one file says.
type Report struct {
	// Format is junit, gotest-json, trx, nunit2, nunit3, xunit, ctrf, tap, or a runner's name and "-json".
	Format string
	// Digest tells a file that was read before. It is XXH64: SHA-256 took a quarter of the time to read a Go stream.
	Digest string
	Cases  []Case
	// Duration is the sum of the cases' times, or for Go of the packages'.
	Duration time.Duration
	// Alarms are failures that belong to no case, such as a bail-out or a header's claim.
	Alarms []string
	// Shards are the labels, such as "2/4", that were taken out of suite names.
	Shards []string
	// Truncated says how a line-based report ends early. Its cases so far are good.
	Truncated string
	// Replayed says that some results came from Go's cache, and no test ran for them.
	Replayed bool

	// path is where it was read, with forward slashes, and generator what a comment in it names as its writer.
	path, generator string
}

// Status is how a case ended. The worse status is the greater.
type Status uint8

// The statuses. The zero value stands for a test that a run does not have.
const (
	Absent Status = iota
	Skipped
	Passed
	Errored
	Failed
)

// Failing says whether the status is failed or errored.
func (s Status) Failing() bool { return s >= Errored }

func (s Status) String() string {
	return [...]string{"absent", "skipped", "passed", "errored", "failed"}[s]
}

// Case is one result. A test that ran twice has two.
type Case struct {
	*Group
	Name     string
	Duration time.Duration
	// Failure is set where the case is failing, and where it tells of a failed attempt.
	Failure *Failure
	Status  Status
	// Retry marks a later attempt at an earlier case.
	Retry bool
	// Flaky marks a case that passed after attempts which the report does not list as cases.
	Flaky bool
	// Synthetic marks a failure that the report gives for no test, such as a build's.
	Synthetic bool
	// Whole marks a failure of a package, file or suite, which no filter of names selects. Every synthetic one is.
	Whole bool
	// Superseded marks a failed attempt that the report gives as a pass. A later case has the result.
	Superseded bool
}

// Failure is why a case failed, and where. Its text is masked.
type Failure struct {
	// Message is one line.
	Message string
	Trace   string
	File    string
	Line    int
}

// Counts tallies cases by status.
type Counts struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	Skipped int `json:"skipped"`
}

// Failing counts the failed and the errored.
func (c Counts) Failing() int { return c.Failed + c.Errored }

// Ran counts all but the skipped, which a filter may have left out.
func (c Counts) Ran() int { return c.Total - c.Skipped }

// Add counts one case.
func (c *Counts) Add(status Status) {
	switch status {
	case Absent:
		return
	case Skipped:
		c.Skipped++
	case Passed:
		c.Passed++
	case Errored:
		c.Errored++
	case Failed:
		c.Failed++
	}
	c.Total++
}

// Count tallies the cases that stand in the reports, which synthetic ones do not.
func Count(reports ...*Report) Counts {
	var counts Counts
	for _, report := range reports {
		for i := range report.Cases {
			if c := &report.Cases[i]; !c.Synthetic {
				counts.Add(c.Status)
			}
		}
	}
	return counts
}

func totalTime(cases []Case) (total time.Duration) {
	for i := range cases {
		total += cases[i].Duration
	}
	return total
}

func anyFailing(cases []Case) bool {
	return slices.ContainsFunc(cases, func(c Case) bool { return c.Status.Failing() })
}

// parseSeconds reads a time in any locale. The last mark is the decimal one, so "1,507.25"
// and "1.507,25" agree and "0,375" is under a second. What is not a time counts as zero.
func parseSeconds(text string) time.Duration {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		text = strings.TrimSuffix(strings.TrimSpace(text), "s")
		if mark := strings.LastIndexAny(text, ".,"); mark >= 0 {
			groups := strings.FieldsFunc(text[:mark], func(r rune) bool { return strings.ContainsRune(".,' \u00a0\u202f", r) })
			text = strings.Join(groups, "") + "." + text[mark+1:]
		}
		value, _ = strconv.ParseFloat(text, 64)
	}
	return seconds(value)
}

func seconds(value float64) time.Duration {
	const longest = 30 * 24 * 60 * 60 // Some runners write a timestamp where the time belongs.
	if !(value > 0 && value < longest) {
		return 0
	}
	return time.Duration(math.Round(value * float64(time.Second)))
}
