package sdk

import (
	"io"
	"strings"
	"testing"
)

const oddRequest = `{"later": {"a": [1, -2.5e3, null, {"b": "]}"}]}, "abi": 1, "op": "check", "rules": null, "previous_reports": [{"scope": "s"}],
	"files": [{"path": "\ud83d\ude00 \u00e9\/\ud83d\\u0041", "test": false, "hunks": [{"text": null, "more": true}]}]}`

func TestServeSkipsUnknownKeys(t *testing.T) {
	if err := (Module{}).Serve(strings.NewReader(oddRequest), io.Discard); err != nil {
		t.Error(err)
	}
}

func TestServeRefusesBadRequests(t *testing.T) {
	requests := map[string]string{
		`{"abi": 3, "op": "describe"}`:                    "ABI 3",
		`{"abi": 1, "op": "dance"}`:                       `unknown op "dance"`,
		`{"abi": 1, "op": "validate"}`:                    "no report",
		`{"abi": 1, "op": "check", "profiles": ["gone"]}`: `no profile "gone"`,
		`{"abi": 1, "op": "\x"}`:                          "cannot read the request",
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
