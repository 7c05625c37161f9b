package secret_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var corpus = flag.String("corpus", "", "a folder of real files for BenchmarkBesideGitleaks")

// leak is one of gitleaks's findings.
type leak struct {
	RuleID, File, Secret string
	StartLine, EndLine   int
}

// besideGitleaks returns what gitleaks finds below dir, and those of its findings that masking leaves readable.
func besideGitleaks(t testing.TB, dir string) (found, left []leak) {
	command := exec.CommandContext(t.Context(), testkit.Tool(t, "gitleaks"), "dir", dir, "--no-banner", "--exit-code=0",
		"--max-decode-depth=0", "--report-format=json", "--report-path=-")
	output, err := command.Output()
	if err != nil || json.Unmarshal(output, &found) != nil {
		t.Fatalf("gitleaks: %v\n%s", err, output)
	}
	for _, l := range found {
		if l.StartLine == 0 { // Found by its name alone, as a .p12 is, and never served.
			continue
		}
		text, err := os.ReadFile(l.File)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.SplitAfter(secret.MaskFile(filepath.ToSlash(l.File), string(text)), "\n")
		if strings.Contains(strings.Join(lines[l.StartLine-1:min(l.EndLine, len(lines))], ""), l.Secret) {
			left = append(left, l)
		}
	}
	return found, left
}

func TestAllThatGitleaksFindsIsMasked(t *testing.T) {
	dir := t.TempDir()
	for i, row := range spellings(t) {
		file, text, _ := strings.Cut(row, " ")
		testkit.WriteFile(t, filepath.Join(dir, fmt.Sprint(i), strings.TrimRight(file, "!?")), strings.NewReplacer("¶", "\n", "§", random[:18]).Replace(text))
	}
	for i, c := range secrets {
		testkit.WriteFile(t, filepath.Join(dir, fmt.Sprint(i, ".txt")), strings.NewReplacer("«", "", "»", "").Replace(c[0]))
	}
	if found, left := besideGitleaks(t, dir); len(found) < 50 || len(left) > 0 {
		t.Errorf("of %d findings, these are left: %+v", len(found), left)
	}
}

func BenchmarkBesideGitleaks(b *testing.B) {
	if *corpus == "" {
		b.Skip("needs -corpus FOLDER")
	}
	var found, left []leak
	for b.Loop() {
		found, left = besideGitleaks(b, *corpus)
	}
	for _, l := range left {
		fmt.Printf("left: %s:%d %s %.60q\n", l.File, l.StartLine, l.RuleID, l.Secret)
	}
	b.ReportMetric(float64(len(found)), "found")
	b.ReportMetric(float64(len(left)), "left")
}
