package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var (
	shellBlock = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	invocation = regexp.MustCompile(`(?m)(?:^|^\$ |; |&& )qa-orch ([^|;#\n]*)`)
	// testedElsewhere matches what needs a model, a client, a network or a toolchain. Other suites run those; here only their flags are checked.
	testedElsewhere = regexp.MustCompile(`^review .*--(executor|pr|post)|^dismiss|^fix \w|^mcp install (claude|codex)|^serve( *$| --| import)|^account grant|^benchmark|^doctor|^tests run |https://|oci://|sdk/examples|migration_reviewer`)
	markdownLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading         = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor     = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, _ := filepath.Glob(filepath.Join(testkit.Root(), pattern))
		for _, page := range pages {
			text, _ := os.ReadFile(page)
			for _, link := range markdownLink.FindAllStringSubmatch(string(text), -1) {
				target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
				if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(target), link[2]) {
					t.Errorf("%s has a broken link: %s", page, link[0])
				}
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	text, _ := os.ReadFile(page)
	for _, match := range heading.FindAllStringSubmatch(strings.ToLower(string(text)), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(match[1], ""), " ", "-"))
	}
	return names
}

// TestTheManualsCommandsRun follows each page from top to bottom in a sample repository.
func TestTheManualsCommandsRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the manual's commands are for a POSIX shell")
	}
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*", "*.md"))
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md"), filepath.Join(testkit.Root(), "docs", "architecture.md")) {
		t.Run(strings.TrimPrefix(page, testkit.Root()+"/"), func(t *testing.T) {
			t.Parallel()
			text, _ := os.ReadFile(page)
			if strings.Contains(page, "guides") {
				return // cmd/qa-orch/guides follows them.
			}
			var run func(string)
			for _, block := range shellBlock.FindAllSubmatch(text, -1) {
				for _, command := range invocation.FindAllStringSubmatch(strings.ReplaceAll(string(block[1]), "\\\n", ""), -1) {
					if testedElsewhere.MatchString(command[1]) {
						checkFlags(t, command[1])
						continue
					}
					if run == nil {
						run = sampleProject(t)
					}
					run(command[1])
				}
			}
		})
	}
}

func checkFlags(t *testing.T, arguments string) {
	words, _ := shlex.Split(arguments)
	cmd, rest, err := new(app).rootCommand().Find(words)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err != nil {
		t.Errorf("qa-orch %s: %v", arguments, err)
	}
}

// sampleProject makes the repository of testdata/manual.txtar, with one stored review and one test run.
// It returns a function that runs qa-orch there.
func sampleProject(t *testing.T) func(arguments string) {
	archive, err := txtar.ParseFile("testdata/manual.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := testkit.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	repo := testkit.NewRepo(t, files)
	repo.Git("tag", "v1.2.0")
	repo.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	repo.Git("update-ref", "refs/remotes/origin/release", "HEAD")
	repo.Git("checkout", "-q", "-b", "topic")
	repo.Commit(testkit.Files{"app/billing.py": files["app/billing.py"] + "# TODO: round\n"})
	repo.Git("clone", "-q", ".", "../another-clone")
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	bin := t.TempDir() // No model client is on this PATH.
	for _, program := range []string{"git", "go"} {
		path, _ := exec.LookPath(program)
		if err := os.Symlink(path, filepath.Join(bin, program)); err != nil {
			t.Fatal(err)
		}
	}
	env := append(testkit.Env(t), "HOME="+t.TempDir(), "PATH="+bin, "GOCACHE="+strings.TrimSpace(string(goCache)), "status=0")
	run := func(arguments string) {
		cmd := exec.Command("sh", "-c", `"$0" `+arguments, testkit.Binary(t))
		cmd.Dir, cmd.Env = repo.Dir, env
		if output, err := cmd.CombinedOutput(); err != nil && (cmd.ProcessState.ExitCode() != 1 || strings.HasPrefix(arguments, "verify")) {
			t.Errorf("qa-orch %s: %v\n%s", arguments, err, output)
		}
	}
	run("review")
	run("tests import junit.xml")
	run("tests export --output test-history.json")
	return run
}
