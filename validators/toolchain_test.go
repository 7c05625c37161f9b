package validators_test

import (
	"os"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/validators"
)

func TestWorkflowsInstallTheToolchainOfTheModule(t *testing.T) {
	for _, name := range []string{"ci.yml", "release.yml"} {
		text, err := os.ReadFile("../.github/workflows/" + name)
		pinned := strings.Count(string(text), "go-version: "+strings.TrimPrefix(validators.Toolchain, "go")+" ")
		if err != nil || pinned == 0 || pinned != strings.Count(string(text), "actions/setup-go") {
			t.Errorf("%s does not install %s everywhere: %v", name, validators.Toolchain, err)
		}
	}
}
