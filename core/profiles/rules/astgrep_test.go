package rules

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func openCatalog(t testing.TB) *catalog.Catalog {
	settings := config.Defaults(t.TempDir())
	settings.CacheDir = testkit.CacheDir()
	c := catalog.New(settings)
	t.Cleanup(c.Close)
	return c
}

// bothRulesets writes the patterns of one language for this program, and for ast-grep.
func bothRulesets(t testing.TB, name string) (ours, theirs string, patterns []string) {
	text, err := os.ReadFile("testdata/astgrep.txt")
	if err != nil {
		t.Fatal(err)
	}
	var rules, documents []string
	for line := range strings.Lines(string(text)) {
		if match, found := strings.CutPrefix(strings.TrimSpace(line), name+" "); found {
			id := len(patterns)
			if patterns = append(patterns, match); !json.Valid([]byte(match)) {
				match = fmt.Sprintf(`{"pattern": %q}`, match)
			}
			rules = append(rules, fmt.Sprintf(`{"rule_id": "%d", "text": "t", "language": %q, "match": %s}`, id, name, match))
			documents = append(documents, fmt.Sprintf(`{"id": "%d", "language": %q, "rule": %s}`, id, name, match))
		}
	}
	ours, theirs = filepath.Join(t.TempDir(), "ours.json"), filepath.Join(t.TempDir(), "theirs.yml")
	testkit.WriteFile(t, ours, `{"rules": [`+strings.Join(rules, ",\n")+`]}`)
	testkit.WriteFile(t, theirs, strings.Join(documents, "\n---\n"))
	return ours, theirs, patterns
}

// agree commits one language's files, and compares where both programs find matches. It returns how many patterns matched, and the differences.
// Files with syntax errors are left out, since two versions of a grammar recover differently, and so are those with a masked secret.
func agree(t testing.TB, name string, source fs.FS) (used int, differences []string) {
	files := testkit.Files{}
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == filepath.Ext(language.Named(name).Example()) && !strings.Contains(path, ".min.") {
			text, _ := fs.ReadFile(source, path)
			files[fmt.Sprint(len(files), "_", strings.ReplaceAll(entry.Name(), ".", "_"), filepath.Ext(path))] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	files[".gitattributes"] = "* -linguist-generated\n" // ast-grep reads generated files too.
	repo := testkit.NewRepo(t, files)
	ours, theirs, patterns := bothRulesets(t, name)
	scanned, err := Scan(t.Context(), openCatalog(t), ScanRequest{Choice: Choice{Repository: repo.Dir, Ruleset: ours}, DataDir: t.TempDir()})
	if err != nil || scanned.Failures != nil {
		t.Fatal(err, scanned)
	}
	found, usedIDs := map[string]int{}, map[string]bool{}
	count := func(by int, id, path string, numbers ...int) {
		if !slices.Contains(scanned.Unparsed, path) && secret.MaskFile(path, files[path]) == files[path] {
			i, _ := strconv.Atoi(id)
			found[fmt.Sprint(patterns[i], " in ", path, numbers)] += by
			usedIDs[id] = true
		}
	}
	for _, m := range scanned.Matches {
		count(1, m.RuleID, m.Path, m.Line, m.Column)
	}
	for _, m := range astGrep(t, repo.Dir, theirs) {
		count(-1, m.RuleID, m.File, m.Range.Start.Line+1, m.Range.Start.Column+1)
	}
	for place, difference := range found {
		if difference != 0 {
			differences = append(differences, fmt.Sprintf("only %s finds %s", map[bool]string{true: "qa-orch", false: "ast-grep"}[difference > 0], place))
		}
	}
	t.Logf("%s: %d of %d patterns, %d matches, %d files, of which %d have syntax errors", name, len(usedIDs), len(patterns), len(found), scanned.Files, len(scanned.Unparsed))
	return len(usedIDs), differences
}

type theirMatch struct {
	RuleID, File string
	Range        struct{ Start struct{ Line, Column int } }
}

func astGrep(t testing.TB, dir, rules string) (matches []theirMatch) {
	cmd := exec.Command(testkit.Tool(t, "ast-grep"), "scan", "--rule", rules, "--json=compact")
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err = cmp.Or(err, json.Unmarshal(output, &matches)); err != nil {
		t.Fatal(err, stderr.String())
	}
	return matches
}

// The code is that of the tools which CI installs.
func TestMatchesAreThoseOfAstGrep(t *testing.T) {
	tools := filepath.Dir(filepath.Dir(testkit.Tool(t, "ast-grep")))
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	used := 0
	for name, pattern := range map[string]string{
		"go":         filepath.Join(strings.TrimSpace(string(goRoot)), "src/net/http"),
		"python":     filepath.Join(tools, "pytest/lib/python3.*/site-packages/_pytest"),
		"typescript": filepath.Join(tools, "js-reporters/node_modules/@cucumber"),
		"javascript": filepath.Join(tools, "js-reporters/node_modules/mocha/lib"),
	} {
		folders, _ := filepath.Glob(pattern)
		if len(folders) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		matched, differences := agree(t, name, os.DirFS(folders[0]))
		if used += matched; differences != nil {
			t.Errorf("%s: %d differences: %.2000s", name, len(differences), strings.Join(differences, "\n"))
		}
	}
	if used < 50 {
		t.Errorf("only %d patterns match anything", used)
	}
}

// BenchmarkAgreeWithAstGrep is the same comparison on public repositories, which also have the differences that the manual lists.
func BenchmarkAgreeWithAstGrep(b *testing.B) {
	for _, c := range [][2]string{
		{"gofr", "go"}, {"caddy", "go"}, {"pytest", "python"}, {"vue", "typescript"}, {"pdf.js", "javascript"},
		{"rack", "ruby"}, {"fish-shell", "rust"}, {"netty", "java"}, {"valkey", "c"}, {"ninja", "cpp"},
	} {
		b.Run(c[0], func(b *testing.B) {
			archive, err := exec.Command("git", "-C", testkit.Clone(b, c[0]), "archive", "--format=zip", "-0", "HEAD", "*"+filepath.Ext(language.Named(c[1]).Example())).Output()
			if err != nil {
				b.Fatal(err)
			}
			files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				_, differences := agree(b, c[1], files)
				b.ReportMetric(float64(len(differences)), "differences")
				b.Logf("%.2000s", strings.Join(differences, "\n"))
			}
		})
	}
}
