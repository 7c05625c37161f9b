package install

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// isolate hides the machine's own settings and programs, and returns an empty home folder.
func isolate(t *testing.T) string {
	home := t.TempDir()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "QA_ORCHESTRATOR_") {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PATH"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	t.Chdir(t.TempDir())
	return home
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestEditsKeepEveryOtherByte(t *testing.T) {
	const entry = "\"s\": {\n    \"k\": \"v\"\n  }"
	for before, after := range map[string]string{
		"":                                 "{\n  " + entry + "\n}\n",
		"// nothing yet":                   "// nothing yet\n{\n  " + entry + "\n}\n",
		"{}// end":                         "{\n  " + entry + "\n}// end",
		`{"a":1}`:                          "{\"a\":1,\n  " + entry + "\n}",
		"{\n  \"a\": 1 // why\n}":          "{\n  \"a\": 1, // why\n  " + entry + "\n}",
		"{\n  \"a\": 1e999, /* } */\n}":    "{\n  \"a\": 1e999, /* } */\n  " + entry + "\n}",
		"{\n  \"s\": null\n}":              "{\n  " + entry + "\n}",
		"\ufeff{\r\n\t\"a\": 1\r\n}\r\n":   "\ufeff{\r\n\t\"a\": 1,\r\n\t\"s\": {\r\n\t\t\"k\": \"v\"\r\n\t}\r\n}\r\n",
		`{"s": {"k": /* old */ 1, "x":2}}`: `{"s": {"k": /* old */ "v", "x":2}}`,
		`{"s": {}, "s": {"k": 1}}`:         `{"s": {}, "s": {"k": "v"}}`,
	} {
		got, err := document(before).set("v", "s", "k")
		if diff := cmp.Diff(after, string(got)); diff != "" || err != nil {
			t.Errorf("editing %q: %v\n%s", before, err, diff)
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{"", "null", `{"a":[1,],}`, "\ufeff{ // c\r\n\"s\":{/**/}}", `{"s":3}`, "{\"a\":1/**/\n,}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		after, err := document(before).set("v", "s", "k")
		if err != nil {
			if _, unreadable := document(before).get("s", "k"); unreadable == nil {
				t.Fatalf("a readable document cannot be edited: %v", err)
			}
			return
		}
		if got, err := after.get("s", "k"); string(got) != `"v"` {
			t.Fatalf("%q became %q, which reads as %s, %v", before, after, got, err)
		}
		other, _ := document(before).get("a")
		if kept, _ := after.get("a"); string(kept) != string(other) {
			t.Fatalf("%q became %q", before, after)
		}
	})
}

func TestInstallingTwiceChangesNothing(t *testing.T) {
	for _, name := range []string{"cursor", "vscode", "gemini-cli", "claude-desktop"} {
		t.Run(name, func(t *testing.T) {
			isolate(t)
			var texts []string
			for i, want := range []Action{Add, Add, Unchanged} {
				done, err := Install(t.Context(), Request{Host: name, DryRun: i == 0})
				if err != nil || done.Action != want {
					t.Fatalf("run %d: %+v, %v", i, done, err)
				}
				texts = append(texts, contents(done.File))
			}
			if texts[0] != "" || !json.Valid([]byte(texts[1])) || texts[1] != texts[2] {
				t.Errorf("the file held %q", texts)
			}
			if found := Registered(""); len(found) != 1 || !strings.HasPrefix(name, found[0].Host) {
				t.Errorf("found %+v", found)
			}
		})
	}
}

func TestAnUpdateKeepsTheUsersSettings(t *testing.T) {
	const before = `{"mcpServers": {"qa-orch": {"command": "/old", "args": ["mcp", /* mine */ "--allow-writes"], "timeout": 5, "env": {"A": "b"}}}}`
	path := filepath.Join(isolate(t), ".claude.json")
	testkit.WriteFile(t, path, before)
	done, err := Install(t.Context(), Request{Host: "claude"})
	if err != nil || done.Action != Update {
		t.Fatalf("got %+v, %v", done, err)
	}
	if diff := cmp.Diff(strings.Replace(before, `"/old"`, encode(done.Server.Command), 1), contents(path)); diff != "" {
		t.Error(diff)
	}
}

func TestFilesThatCannotBeEditedSafelyAreLeftAlone(t *testing.T) {
	for _, test := range []struct{ host, file, text, message string }{
		{"cursor", ".cursor/mcp.json", "{\n\"mcpServers\": {", "line 3"},
		{"cursor", ".cursor/mcp.json", `[]`, "its content is not an object"},
		{"cursor", ".cursor/mcp.json", `{"mcpServers": []}`, "mcpServers is not an object"},
		{"cursor", ".cursor/mcp.json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"cursor", ".cursor/mcp.json", strings.Repeat("[", maxBrackets+1), "objects and arrays"},
		{"codex", ".codex/config.toml", "model = ", "cannot read"},
		{"codex", ".codex/config.toml", "[mcp_servers.qa-orch]\ncommand = '/old'\nrequired = true", "would drop"},
		{"codex", ".codex/config.toml", "model = 'm'\n[mcp_servers.other]\nurl = 'u'", "codex was not found on PATH"},
	} {
		path := filepath.Join(isolate(t), test.file)
		testkit.WriteFile(t, path, test.text)
		_, err := Install(t.Context(), Request{Host: test.host})
		if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), test.message) || contents(path) != test.text {
			t.Errorf("%.40q: got %v, want %q", test.text, err, test.message)
		}
	}
}

func TestALinkAndAModeSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	home := isolate(t)
	link, target := filepath.Join(home, ".gemini", "settings.json"), filepath.Join(home, "dotfiles", "gemini.json")
	testkit.WriteFile(t, target, "{}")
	if err := errors.Join(os.Chmod(target, 0o640), os.Mkdir(filepath.Dir(link), 0o700), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	if _, err := Install(t.Context(), Request{Host: "gemini"}); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(target)
	if to, _ := os.Readlink(link); to != target || info.Mode() != 0o640 || !strings.Contains(contents(target), serverName) {
		t.Errorf("the link leads to %q, and the target has mode %v and holds %s", to, info.Mode(), contents(target))
	}
}

func TestClaudeDesktopsStoreBuild(t *testing.T) {
	local := filepath.Join(isolate(t), "[local]")
	t.Setenv("LOCALAPPDATA", local)
	settings, _ := os.UserConfigDir()
	usual := filepath.Join(settings, "Claude", "claude_desktop_config.json")
	app := filepath.Join(local, "Packages", "Claude_pzs8sxrjxfjjc")
	own := filepath.Join(app, "LocalCache", "Roaming", "Claude", "claude_desktop_config.json")
	for _, step := range []struct{ created, want string }{{filepath.Join(app, "Settings"), own}, {usual, usual}, {own, own}} {
		testkit.WriteFile(t, step.created, "{}")
		if got, err := Install(t.Context(), Request{Host: "claude-desktop", DryRun: true}); err != nil || got.File != step.want {
			t.Errorf("once %s exists: got %+v, %v", step.created, got, err)
		}
	}
}
