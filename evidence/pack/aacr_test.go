package pack_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

type comment struct {
	Path, Side string
	From       int `json:"from_line"`
	To         int `json:"to_line"`
}

// TestPacketsHoldRealComments packs those pull requests of AACR-Bench whose commits are in public clones.
func TestPacketsHoldRealComments(t *testing.T) {
	clones := os.Getenv("QA_ORCH_CLONES")
	if clones == "" {
		t.Skip("needs QA_ORCH_CLONES: a folder with clones of gofr, browser-use and ollama")
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(testkit.Shared(t, "benchmarks/aacr-bench/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	byURL := map[string][]comment{}
	for _, name := range []string{"positive_samples.json", "negative_samples.json"} {
		var requests []struct {
			URL      string `json:"githubPrUrl"`
			Comments []comment
		}
		if err := json.Unmarshal(read(name), &requests); err != nil {
			t.Fatal(err)
		}
		for _, request := range requests {
			byURL[request.URL] = append(byURL[request.URL], request.Comments...)
		}
	}
	var ratios []float64
	comments := 0
	for line := range strings.Lines(string(read("anchors-check.tsv"))) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		if row[3] != "yes" {
			continue
		}
		change := pin(t, filepath.Join(clones, strings.Split(row[0], "/")[4]), row[1], row[2])
		packet := build(t, change, pack.Options{}).Whole.Packet(pack.View{})
		for _, c := range byURL[row[0]] {
			side := map[string]report.Side{"left": report.Base, "right": report.Head}[c.Side]
			if comments++; !packet.HoldsLocation(report.Location{Path: c.Path, Side: side, StartLine: min(c.From, c.To), EndLine: max(c.From, c.To)}) {
				t.Errorf("%s: the packet lacks %+v", row[0], c)
			}
		}
		diffBytes := 0
		for _, hunk := range change.Hunks {
			diffBytes += len(hunk.Text)
		}
		ratios = append(ratios, float64(len(packet.Text()))/float64(diffBytes))
	}
	slices.Sort(ratios)
	median := (ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2
	t.Logf("%d comments on %d pull requests; packet bytes over hunk bytes: median %.2f of %.2f", comments, len(ratios), median, ratios)
	if comments != 54 || median > 3 {
		t.Error("want 54 comments, and a median of at most 3")
	}
}
