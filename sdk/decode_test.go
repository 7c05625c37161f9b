package sdk

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/sdk/report"
)

func agreesWithEncodingJSON(t rapid.TB, text []byte) {
	t.Helper()
	var want Request
	if err := json.Unmarshal(text, &want); err != nil {
		t.Fatal(err)
	}
	got, err := decodeRequest(text)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatalf("%s: error %v (-want +got):\n%s", text, err, diff)
	}
}

// The files are drawn from their type, so a field that the decoder does not know fails this test.
func TestDecodeAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, err := json.MarshalIndent(Request{
			ABI:      ABI,
			Op:       Op(rapid.String().Draw(t, "op")),
			Profile:  rapid.String().Draw(t, "profile"),
			Profiles: rapid.Make[[]string]().Draw(t, "profiles"),
			Rules:    rapid.Make[[]report.Rule]().Draw(t, "rules"),
			Files:    rapid.Make[[]report.File]().Draw(t, "files"),
			Report:   &report.Report{Scope: rapid.String().Draw(t, "scope")},
		}, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		if err != nil {
			t.Fatal(err)
		}
		agreesWithEncodingJSON(t, text)
	})
}

const oddRequest = `{"later": {"a": [1, -2.5e3, null, {"b": "]}"}]}, "abi": 1, "rules": null, "previous_reports": [{"scope": "s"}],
	"files": [{"path": "\ud83d\ude00 \u00e9\/\ud83d\\u0041", "test": false, "hunks": [{"text": null, "more": true}]}]}`

func TestDecodeSkipsUnknownKeysAndReadsEscapes(t *testing.T) {
	agreesWithEncodingJSON(t, []byte(oddRequest))
}

func TestServeRefusesBadRequests(t *testing.T) {
	requests := map[string]string{
		`{"abi": 2, "op": "describe"}`:                    "ABI 2",
		`{"abi": 1, "op": "dance"}`:                       `unknown op "dance"`,
		`{"abi": 1, "op": "validate"}`:                    "no report",
		`{"abi": 1, "op": "check", "profiles": ["gone"]}`: `no profile "gone"`,
		`{"abi": 1, "op": "\x"}`:                          "malformed",
	}
	for end := range len(oddRequest) {
		requests[oddRequest[:end]] = "cannot read the request"
	}
	for request, want := range requests {
		if err := (Module{}).Serve(strings.NewReader(request), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", request, err, want)
		}
	}
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add(oddRequest)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = decodeRequest([]byte(text)) // It must end without a panic.
		encoded, _ := json.Marshal(Request{Files: []report.File{{HeadText: text}}})
		agreesWithEncodingJSON(t, encoded)
	})
}
