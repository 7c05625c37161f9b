package export_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var screenshots = flag.String("screenshots", "", "keep the browser test's screenshots in this `folder`")

func TestTheReportInChromium(t *testing.T) {
	chromium, playwright := testkit.Tool(t, "chromium"), testkit.Tool(t, "playwright-core")
	pages := t.TempDir()
	subjects := variants(t)
	subjects["hostile"], subjects["large"] = hostile(t, strings.Join(attacks, "")), large(t, 500)
	for name, s := range subjects {
		testkit.WriteFile(t, filepath.Join(pages, name+".html"), s.as(t, "html"))
	}
	cmd := exec.Command("node", "--test-reporter=spec", "testdata/browser.cjs")
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, "PLAYWRIGHT="+playwright, "PAGES="+pages, "SCREENSHOTS="+*screenshots)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
