package rules

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// BenchmarkFiftyRules times whole processes: a pull request of gofr with no rules and with 50, and both programs' scans of its head.
func BenchmarkFiftyRules(b *testing.B) {
	const base, head = "ca741320534061d5e4550931949e27543b6c69bf", "2c0c0997cad66a1ee1e47f95db6a830394157c00"
	dir := b.TempDir()
	for _, arguments := range [][]string{{"clone", "-qsn", testkit.Clone(b, "gofr"), dir}, {"-C", dir, "checkout", "-q", head}} {
		if log, err := exec.Command("git", arguments...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, log)
		}
	}
	var ours, theirs []string
	for i := range 50 {
		name := strings.Fields("Open Close Query Exec Get Set Sleep Fatal Marshal Sprintf")[i%10]
		pattern := []string{"_ = $X.%s($$$)", "defer $X.%s($A)", "$A, _ := $X.%s($$$)", "if $X.%s() { $$$ }", "return $X.%s($A + $B)"}[i/10]
		ours = append(ours, fmt.Sprintf(`{"rule_id": "r%d", "text": "t", "language": "go", "match": %q}`, i, fmt.Sprintf(pattern, name)))
		theirs = append(theirs, fmt.Sprintf(`{"id": "r%d", "language": "go", "rule": {"pattern": %q}}`, i, fmt.Sprintf(pattern, name)))
	}
	rules := filepath.Join(b.TempDir(), "rules.json")
	testkit.WriteFile(b, rules, `{"rules": [`+strings.Join(ours, ",")+`]}`)
	program, env := testkit.Binary(b), append(testkit.Env(b), "PATH="+os.Getenv("PATH"))
	for _, command := range [][]string{
		{"review", program, "review", "--base", base, "--head", head},
		{"review with rules", program, "review", "--base", base, "--head", head, "--rules", rules},
		{"scan", program, "rules", "scan", "--rules", rules},
		{"ast-grep", testkit.Tool(b, "ast-grep"), "scan", "--inline-rules", strings.Join(theirs, "\n---\n")},
	} {
		run := func() float64 {
			if err := os.Chtimes(program, time.Time{}, time.Now()); err != nil { // A new build recalls no earlier run's results.
				b.Fatal(err)
			}
			cmd := exec.Command(command[1], command[2:]...)
			cmd.Dir, cmd.Env = dir, env
			if log, err := cmd.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, log)
			}
			return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		}
		run()
		b.Run(command[0], func(b *testing.B) {
			seconds := 0.0
			for b.Loop() {
				seconds += run()
			}
			b.ReportMetric(1000*seconds/float64(b.N), "cpu-ms/op")
		})
	}
}
