package export_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestSARIFPassesItsOfficialSchema(t *testing.T) {
	schema, err := jsonschema.Compile(testkit.Tool(t, "sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	subjects := variants(t)
	subjects["hostile"] = hostile(t, strings.Join(attacks, ""))
	for name, s := range subjects {
		if err := schema.Validate(decode[any](t, s.as(t, "sarif"))); err != nil {
			t.Errorf("%s: %#v", name, err)
		}
	}
}

func TestReviewdogReadsUs(t *testing.T) {
	reviewdog := testkit.Tool(t, "reviewdog")
	s := sample(t)
	s.Signals[0].Path = "web/a b:100%é.ts"
	want := []string{
		"api/routes.go:6-6 ERROR qa-orch/requirement",
		"billing/refund.go:18-19 ERROR code_reviewer",
		"billing/refund.go:25-25 WARNING silent_failure_hunter",
		"billing/limits.go:1-1 INFO code_reviewer",
		"web/a b:100%é.ts:5-5 WARNING no-console",
	}
	for _, format := range []string{"rdjson", "sarif"} {
		cmd := exec.Command(reviewdog, "-f="+format, "-reporter=rdjsonl", "-filter-mode=nofilter")
		cmd.Dir, cmd.Stdin = testkit.NewRepo(t).Dir, strings.NewReader(s.as(t, format))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", format, err, out)
		}
		var got []string
		for line := range strings.Lines(string(out)) {
			d := decode[struct {
				Severity string
				Code     struct{ Value string }
				Location struct {
					Path  string
					Range struct{ Start, End struct{ Line int } }
				}
			}](t, line)
			at := d.Location
			got = append(got, fmt.Sprintf("%s:%d-%d %s %s", at.Path, at.Range.Start.Line, max(at.Range.Start.Line, at.Range.End.Line), d.Severity, d.Code.Value))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}
