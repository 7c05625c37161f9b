package sdk

import (
	"io"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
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

func TestAChangeCheckNeedNotNameItsFiles(t *testing.T) {
	var b tree.Builder
	b.Open("module", "", true, 0, 1)
	b.Close()
	check := func(call *Call, files []report.File) (signals []report.Signal, err error) {
		for line := range Added(files[0]) {
			signals = append(signals, line.Signal("line", report.Notice, "m"))
		}
		root, err := call.Tree(files[1].Path)
		signal := SignalAt(root, "node", report.Notice, "m")
		signal.Suggest([]report.Edit{{StartLine: 1}}, nil)
		return append(signals, signal), err
	}
	got := Module{{CheckChange: check}}.check(Request{
		Files: []report.File{NewFile("a.py", "a\n"), NewFile("b.py", "b\n")}, Lookups: []Answer{{Ref: "tree:b.py", Text: "b\n", Tree: b.String()}},
	}).Signals
	if len(got) != 2 || got[0].Path != "a.py" || got[1].Path != "b.py" || got[1].Fix[0].Path != "b.py" {
		t.Errorf("got %+v", got)
	}
}
