package testreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type ctrfTest struct {
	ctrfAttempt
	Name     string        `json:"name"`
	Duration float64       `json:"duration"`
	Suite    ctrfSuite     `json:"suite"`
	File     string        `json:"filePath"`
	Line     float64       `json:"line"`
	Browser  string        `json:"browser"`
	Flaky    bool          `json:"flaky"`
	Retries  int           `json:"retries"`
	Attempts []ctrfAttempt `json:"retryAttempts"`
}

type ctrfAttempt struct {
	Status  string `json:"status"`
	Message string `json:"message"`
	Trace   string `json:"trace"`
}

// ctrfSuite is a string in early reports, and a list of them in later ones.
type ctrfSuite string

func (s *ctrfSuite) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return json.UnmarshalDecode(in, (*string)(s))
	}
	var parts []string
	err := json.UnmarshalDecode(in, &parts)
	*s = ctrfSuite(strings.Join(parts, " > "))
	return err
}

// ctrfResults is the member "results".
type ctrfResults struct {
	Tool struct {
		Name string `json:"name"`
	} `json:"tool"`
	Summary struct {
		Failed int `json:"failed"`
	} `json:"summary"`
	Tests each[ctrfTest] `json:"tests"`
}

func (p *parser) finishCTRF(results *ctrfResults) {
	if runner := Runner(strings.ToLower(results.Tool.Name)); slices.Contains(Runners(), runner) {
		for i := range p.report.Cases {
			group := *p.report.Cases[i].Group
			group.Runner = runner
			p.report.Cases[i].Group = p.group(group)
		}
	}
	p.checkClaim("summary", results.Summary.Failed, 0)
}

func (p *parser) addCTRF(test *ctrfTest) {
	c := Case{
		Group:    p.group(Group{Suite: p.suiteName(plain(string(test.Suite))), File: plain(test.File), Browser: plain(test.Browser)}),
		Name:     plain(test.Name),
		Duration: seconds(test.Duration / 1000),
	}
	switch strings.ToLower(test.Status) {
	case "passed":
		c.Status = Passed
	case "failed":
		c.Status = Failed
	case "skipped", "pending", "other":
		c.Status = Skipped
	default:
		c.Status = Errored
		test.Message = fmt.Sprintf("the status %q is not one of CTRF's", test.Status)
	}
	told := test.ctrfAttempt
	failed := slices.IndexFunc(test.Attempts, func(a ctrfAttempt) bool { return a.Status == "failed" })
	if failed >= 0 && told.Message == "" {
		told = test.Attempts[failed]
	}
	c.Flaky = c.Status == Passed && (test.Flaky || test.Retries > 0 || failed >= 0)
	if c.Status.Failing() || c.Flaky {
		c.Failure = p.failure(c.Group, told.Message, told.Trace)
		c.Failure.Line = cmp.Or(c.Failure.Line, int(test.Line))
	}
	p.add(c)
}
