package testreport

type mochaReport struct {
	Tests    []mochaTest `json:"tests"`
	Pending  []mochaTest `json:"pending"`
	Failures []mochaTest `json:"failures"`
}

type mochaTest struct {
	mochaName
	Millis float64 `json:"duration"`
	Retry  int     `json:"currentRetry"`
	Error  struct {
		Message string `json:"message"`
		Stack   string `json:"stack"`
	} `json:"err"`
}

type mochaName struct {
	Title string `json:"fullTitle"`
	File  string `json:"file"`
}

// addMocha takes the failures from their own list, which alone has those of hooks and those that came after a test's end.
func (p *parser) addMocha(report *mochaReport) {
	p.report.Format = "mocha-json"
	listed := map[mochaName]int{}
	add := func(test *mochaTest, status Status) {
		c := Case{
			Group: p.group(Group{File: plain(test.File), Runner: Mocha}), Name: plain(test.Title), Duration: seconds(test.Millis / 1000),
			Status: status, Flaky: status == Passed && test.Retry > 0,
		}
		if status == Failed {
			c.Failure, c.Whole = p.failure(c.Group, test.Error.Message, test.Error.Stack), mochaHook().MatchString(c.Name)
		}
		p.add(c)
	}
	for status, tests := range [][]mochaTest{Skipped: report.Pending, Failed: report.Failures} {
		for _, test := range tests {
			listed[test.mochaName]++
			add(&test, Status(status))
		}
	}
	for _, test := range report.Tests {
		if listed[test.mochaName]--; listed[test.mochaName] < 0 {
			add(&test, Passed)
		}
	}
}
