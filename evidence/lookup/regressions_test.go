package lookup_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// instructionBytes is what these cases' prompts hold beside their packets, on average: see review --dry-run.
const instructionBytes = 3200

type need struct {
	report.Location
	Symbol string
}

// shownIn takes a range for shown where half of its lines are.
func (n need) shownIn(packet *pack.Packet) bool {
	shown := 0
	for line := n.StartLine; line <= n.EndLine; line++ {
		if packet.Shows(report.Location{Path: n.Path, StartLine: line}) {
			shown++
		}
	}
	return 2*shown > n.EndLine-n.StartLine
}

// BenchmarkRegressions measures, on commits that brought in real bugs, whether a reviewer gets the code that each bug turns on.
func BenchmarkRegressions(b *testing.B) {
	var cases []struct {
		ID, Repository, Introduced string
		Needs                      []need
	}
	data, err := os.ReadFile(testkit.Shared(b, "regressions/cases.json"))
	if err != nil || json.Unmarshal(data, &cases) != nil {
		b.Fatal("the cases cannot be read: ", err)
	}
	for b.Loop() {
		var needs, packed, defined, promptBytes, diffBytes float64
		for _, c := range cases {
			clone := testkit.Clone(b, map[bool]string{true: "vue", false: path.Base(c.Repository)}[c.Repository == "vuejs/core"])
			diff, err := exec.Command("git", "-C", clone, "diff", c.Introduced+"^", c.Introduced).Output()
			change := pin(b, clone, c.Introduced)
			plan, buildErr := pack.Build(b.Context(), change, pack.Options{})
			if err != nil || buildErr != nil || len(plan.Slices) != 1 {
				b.Fatal(c.ID, err, buildErr)
			}
			packet, reader := plan.Slices[0].Packet(pack.View{LocalNumbers: true}), lookup.New(change)
			promptBytes, diffBytes = promptBytes+float64(instructionBytes+len(packet.Text())), diffBytes+float64(len(diff))
			for _, n := range c.Needs {
				if needs++; n.shownIn(packet) {
					packed++
				} else {
					b.Logf("%s: the packet lacks %s", c.ID, n.Symbol)
				}
				if n.shownIn(read(b, reader, "def:"+n.Symbol).Packet) {
					defined++
				} else {
					b.Logf("%s: def:%s misses", c.ID, n.Symbol)
				}
			}
		}
		b.ReportMetric(100*packed/needs, "%packed")
		b.ReportMetric(100*defined/needs, "%defined")
		b.ReportMetric(promptBytes/diffBytes, "x-diff")
		if packed < 0.55*needs || defined < 0.9*needs || promptBytes > 4*diffBytes {
			b.Errorf("of %v ranges, packets hold %v and def: finds %v, at %.2f times the diffs; want 55%%, 90%% and 4", needs, packed, defined, promptBytes/diffBytes)
		}
	}
}

// BenchmarkAgainstGrep asks a reader that has served one look-up for names that it has not seen, and git grep for the same.
func BenchmarkAgainstGrep(b *testing.B) {
	clone := testkit.Clone(b, "prometheus")
	for _, scheme := range []string{"def:", "uses:"} {
		b.Run(scheme, func(b *testing.B) {
			reader := lookup.New(pin(b, clone, "HEAD"))
			read(b, reader, "def:main")
			var ours, grep time.Duration
			for b.Loop() {
				for _, name := range []string{"PostingsForLabelMatching", "NewLeveledCompactor", "ParseExpr", "lastScrapeSize", "Truncate", "Appender", "FromStrings", "Close"} {
					start := time.Now()
					if !read(b, reader, scheme+name).Hit() {
						b.Fatal("nothing was found for ", name)
					}
					middle := time.Now()
					if err := exec.Command("git", "-C", clone, "grep", "-w", name, "HEAD").Run(); err != nil {
						b.Fatal(err)
					}
					ours, grep = ours+middle.Sub(start), grep+time.Since(middle)
				}
			}
			b.ReportMetric(float64(grep)/float64(ours), "x-faster")
		})
	}
}
