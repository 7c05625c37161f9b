package pack_test

import (
	"encoding/json"
	"os"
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

// BenchmarkRealComments packs those pull requests of AACR-Bench whose commits are in public clones.
// It fails if a packet lacks a comment's lines, or the median packet is over three times its hunks.
func BenchmarkRealComments(b *testing.B) {
	for b.Loop() {
		comments, ratios := packRealComments(b)
		slices.Sort(ratios)
		median := (ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2
		b.ReportMetric(float64(comments), "comments")
		b.ReportMetric(median, "median-x")
		b.ReportMetric(slices.Max(ratios), "worst-x")
		if comments != 54 || median > 3 {
			b.Errorf("got %d comments at a median of %.2f; want 54, and at most 3", comments, median)
		}
	}
}

// packRealComments returns the number of comments, and each pull request's packet bytes over its hunks'.
func packRealComments(b *testing.B) (comments int, ratios []float64) {
	read := func(name string) []byte {
		data, err := os.ReadFile(testkit.Shared(b, "benchmarks/aacr-bench/"+name))
		if err != nil {
			b.Fatal(err)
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
			b.Fatal(err)
		}
		for _, request := range requests {
			byURL[request.URL] = append(byURL[request.URL], request.Comments...)
		}
	}
	for line := range strings.Lines(string(read("anchors-check.tsv"))) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		if row[3] != "yes" {
			continue
		}
		change := pin(b, testkit.Clone(b, strings.Split(row[0], "/")[4]), row[1], row[2])
		packet := build(b, change, pack.Options{}).Whole.Packet(pack.View{})
		for _, c := range byURL[row[0]] {
			side := map[string]report.Side{"left": report.Base, "right": report.Head}[c.Side]
			if comments++; !packet.HoldsLocation(report.Location{Path: c.Path, Side: side, StartLine: min(c.From, c.To), EndLine: max(c.From, c.To)}) {
				b.Errorf("%s: the packet lacks %+v", row[0], c)
			}
		}
		diffBytes := 0
		for _, hunk := range change.Hunks {
			diffBytes += len(hunk.Text)
		}
		ratios = append(ratios, float64(len(packet.Text()))/float64(diffBytes))
	}
	return comments, ratios
}
