package export_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var screenshots = flag.String("screenshots", "", "keep the browser test's screenshots in this `folder`")

func TestTheReportInChromium(t *testing.T) {
	chromium, playwright := testkit.Tool(t, "chromium"), testkit.Tool(t, "playwright-core")
	pages := t.TempDir()
	subjects := variants(t)
	subjects["hostile"], subjects["large"] = hostile(t, strings.Join(attacks, "")), large(t, 500)
	subjects["spread"] = spread(t)
	for name, s := range subjects {
		testkit.WriteFile(t, filepath.Join(pages, name+".html"), s.as(t, "html"))
	}
	cmd := exec.Command("node", "--test-reporter=spec", "testdata/browser.cjs")
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, "PLAYWRIGHT="+playwright, "PAGES="+pages, "SCREENSHOTS="+*screenshots)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// spread has a finding across two hunks, one that starts above a hunk, one in none, and a gap with a place.
func spread(t *testing.T) subject {
	s := large(t, 8)
	path := s.Change.Files[7].Path // Its hunks have the lines 1-19 and 52-70.
	for i, lines := range [][2]int{{18, 53}, {50, 52}, {30, 31}} {
		at := report.Location{Path: path, StartLine: lines[0], EndLine: lines[1], Quote: strings.Repeat("\tquoted()\n", lines[1]-lines[0]+1)}
		s.Findings[i].Locations = []report.Location{at}
	}
	s.CoverageGaps[0].EvidenceRefs = []string{"head:" + path + ":60"}
	return s
}
