package validators_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
	"github.com/qa-orch/qa-orch/validators"
	"github.com/qa-orch/qa-orch/validators/internal/builtin"
	"github.com/qa-orch/qa-orch/wasm"
)

// call runs the committed module in the real sandbox.
func call[Reply any](t *testing.T, module *wasm.Module, request sdk.Request) (reply Reply) {
	t.Helper()
	request.ABI = sdk.ABI
	input, err := request.Encode()
	if err != nil {
		t.Fatal(err)
	}
	output, err := module.Call(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

func load(t *testing.T) *wasm.Module {
	module := wasm.New(testkit.CacheDir(), validators.SHA256, func() ([]byte, error) { return validators.Module(), nil })
	t.Cleanup(module.Close)
	return module
}

func TestDigestIsTheModules(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256(validators.Module())); got != validators.SHA256 {
		t.Errorf("module.wasm has the digest %s, and SHA256 says %s; run go generate ./validators", got, validators.SHA256)
	}
}

func TestModuleIsBuiltFromThisSource(t *testing.T) {
	if runtime.Version() != validators.Toolchain {
		stop := t.Skipf
		if os.Getenv("QA_ORCH_TOOLS") != "" {
			stop = t.Fatalf
		}
		stop("only %s can rebuild module.wasm byte for byte, and this is %s", validators.Toolchain, runtime.Version())
	}
	folder := t.TempDir()
	if output, err := exec.Command("go", "run", "./internal/generate", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	rebuilt, err := os.ReadFile(filepath.Join(folder, "module.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(rebuilt, validators.Module()) {
		t.Error("module.wasm is not what its source builds; run go generate ./validators")
	}
}

func TestModuleDescribesItselfAsTheHostDoes(t *testing.T) {
	reply := call[sdk.DescribeReply](t, load(t), sdk.Request{Op: sdk.OpDescribe})
	if diff := cmp.Diff(validators.Descriptions(), reply.Profiles); diff != "" {
		t.Errorf("(-host +module):\n%s", diff)
	}
}

func TestModuleRunsChecksAndRules(t *testing.T) {
	file := sdk.NewFile("app.py", "print(1)\nbreakpoint()\n")
	file.Language = "python"
	reply := call[sdk.CheckReply](t, load(t), sdk.Request{
		Op: sdk.OpCheck, Profiles: []string{"code_reviewer", "python_reviewer"}, Files: []report.File{file},
		Rules: []report.Rule{{ID: "no-print", Kind: report.Raise, Pattern: `^print\(`, Text: "Use the logger."}},
	})
	var got []string
	for _, signal := range reply.Signals {
		got = append(got, fmt.Sprintf("%s:%d %s", signal.Path, signal.Line, signal.RuleID))
	}
	if want := []string{"app.py:1 no-print", "app.py:2 leftover-debugger"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The module is rewritten after Go has built it, so this compares it with the same source run natively.
func TestModuleGivesTheSignalsThatItsSourceDoes(t *testing.T) {
	archives, _ := filepath.Glob("internal/checks/testdata/*.txtar")
	request := sdk.Request{Op: sdk.OpCheck, Profiles: []string{"code_reviewer"}}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			file := sdk.NewFile(strings.Fields(section.Name)[2], string(section.Data))
			file.Language, file.Test = language.Of(file.Path), language.IsTest(file.Path)
			request.Files = append(request.Files, file)
		}
	}
	want := builtin.Profiles().Check(request.Files, nil)
	if diff := cmp.Diff(want, call[sdk.CheckReply](t, load(t), request).Signals); diff != "" || len(want) < 200 {
		t.Errorf("of %d signals (-native +module):\n%s", len(want), diff)
	}
}

// Three routes and the shared rules have to fit in one MCP reply.
func TestChecklistsAreShortAndDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, profile := range validators.Descriptions() {
		if len(profile.Checklist) > 2048 || !strings.Contains(profile.Checklist, "## Inspect") || !strings.Contains(profile.Checklist, "## Do not") {
			t.Errorf("%s: a checklist has at most 2 KB, and says what to inspect and what not to flag; it has %d bytes", profile.ID, len(profile.Checklist))
		}
		if !strings.Contains(string(page), "`"+profile.ID+"`") {
			t.Errorf("docs/reference/checks.md does not list %s", profile.ID)
		}
	}
	if size := len(validators.SharedRules()); size > 1500 {
		t.Errorf("the shared rules have %d bytes", size)
	}
}
