package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/install/doctor"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// TestDoctor is no transcript, because doctor must see neither the machine's programs nor its settings.
func TestDoctor(t *testing.T) {
	git, _ := exec.LookPath("git")
	for _, test := range []struct {
		check, file, text string
		status            doctor.Status
		detail            string
	}{
		{"mcp", "", "", doctor.OK, "qa-orchestrator lists"},
		{"git", "", "", doctor.Failed, "install git"},
		{"store", "data/store/FORMAT", "99", doctor.Failed, "upgrade qa-orch"},
		{"policy", "data/model-policy.json", `{"mode": "configure"}`, doctor.Failed, "qa-orch setup"},
		{"executor", "data/model-policy.json", `{"mode": "host_default", "executor": "claude"}`, doctor.Failed, "install Claude Code"},
		{"repository", ".qa-orch.yaml", "exclud: [dist]", doctor.Failed, `"exclude"`},
		{"hosts", ".cursor/mcp.json", `{"mcpServers": {"qa-orch": {"command": "/gone"}}}`, doctor.Warning, "mcp install cursor"},
	} {
		t.Run(test.check, func(t *testing.T) {
			t.Parallel()
			home, bin := testkit.NewRepo(t).Dir, t.TempDir()
			if test.file != "" {
				testkit.WriteFile(t, filepath.Join(home, test.file), test.text)
			}
			if test.check != "git" && os.Symlink(git, filepath.Join(bin, filepath.Base(git))) != nil {
				t.Skip("needs symbolic links")
			}
			cmd := exec.Command(testkit.Binary(t), "doctor", "--json")
			cmd.Dir, cmd.Env = home, []string{
				"HOME=" + home, "PATH=" + bin,
				"QA_ORCHESTRATOR_DATA_DIR=" + filepath.Join(home, "data"), "QA_ORCHESTRATOR_CACHE_DIR=" + testkit.CacheDir(),
			}
			output, exit := cmd.Output()
			var report doctor.Report
			if err := json.Unmarshal(output, &report); err != nil || report.OK != (exit == nil) || report.OK == (test.status == doctor.Failed) {
				t.Fatalf("%v, %v: %s", exit, err, output)
			}
			for _, result := range report.Checks {
				if result.Name == test.check && result.Status == test.status && strings.Contains(result.Detail, test.detail) {
					return
				}
			}
			t.Errorf("want %s with %q, got %s", test.status, test.detail, output)
		})
	}
}
