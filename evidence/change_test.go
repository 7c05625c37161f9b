package evidence_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestEveryNameSurvives(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse some of these names")
	}
	known := map[string]string{"caf\xe9.go": `caf\351.go`, `caf\351.go`: `caf\134351.go`}
	for _, name := range []string{"日本語.go", "x b/y.go", `quo"te.go`, "tab\t.go", `back\slash.go`, "new\nline.go", "-dash.go", ":(top)x.go", "a.go:1-2", "*.go"} {
		known[name] = name
	}
	repo := testkit.NewRepo(t, files{})
	for raw, name := range known {
		repo.Write(files{raw: digest.Bytes(name)[:12] + "\n"})
	}
	change := uncommitted(t, repo)
	stored, err := json.Marshal(change.Files)
	must(t, err)
	var listed []evidence.File
	must(t, json.Unmarshal(stored, &listed))
	equal(t, len(listed), len(known))
	for _, file := range listed {
		equal(t, change.HunksOf(file.Path)[0].Text, "+"+digest.Bytes(file.Path)[:12]+"\n")
		_, text, _ := strings.Cut(lookUp(t, change, "head:"+file.Path), "\n")
		equal(t, text, "1 |"+digest.Bytes(file.Path)[:12]+"\n")
	}
	wantSameAsCommit(t, repo, change)
}

func TestStatusModesAndHunksAreIndependent(t *testing.T) {
	repo := testkit.NewRepo(t, files{"pure.go": lines("pure", 9), "all.sh": lines("all", 9), "mode.sh": "m\n", "gone.go": "g\n", "link": "text\n"})
	repo.Git("mv", "pure.go", "pure2.go")
	repo.Git("mv", "all.sh", "all2.sh")
	repo.Git("rm", "-q", "gone.go")
	repo.Write(files{"all2.sh": lines("all", 10), "empty.go": ""})
	repo.Git("add", "-A")
	repo.Git("update-index", "--chmod=+x", "all2.sh", "mode.sh")
	repo.Git("update-index", "--cacheinfo", "120000,"+repo.Git("rev-parse", ":mode.sh")+",link")
	repo.Git("commit", "-qm", "change")
	equal(t, lastCommit(t, repo).Files, []evidence.File{
		{Path: "all2.sh", OldPath: "all.sh", Status: report.Renamed, OldMode: "100644", NewMode: "100755", Hunks: 1, Additions: 1},
		{Path: "empty.go", Status: report.Added},
		{Path: "gone.go", Status: report.Deleted, Hunks: 1, Deletions: 1},
		{Path: "link", Status: report.TypeChanged, OldMode: "100644", NewMode: "120000", Hunks: 2, Additions: 1, Deletions: 1},
		{Path: "mode.sh", Status: report.Modified, OldMode: "100644", NewMode: "100755"},
		{Path: "pure2.go", OldPath: "pure.go", Status: report.Renamed},
	})
}

func TestASubmoduleIsMetadata(t *testing.T) {
	repo := testkit.NewRepo(t)
	for _, digit := range []string{"1", "2"} {
		repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat(digit, 40)+",sub")
		repo.Git("commit", "-qm", "bump")
	}
	equal(t, lastCommit(t, repo).Files, []evidence.File{{
		Path: "sub", Status: report.Modified, OldMode: "160000", NewMode: "160000", Excluded: "submodule",
		OldCommit: strings.Repeat("1", 40), NewCommit: strings.Repeat("2", 40),
	}})
}

func TestAMissingFinalNewlineIsNoLine(t *testing.T) {
	hunk := lastCommit(t, testkit.NewRepo(t, files{"a.go": "a\nb"}, files{"a.go": "a\nb\nc\n"})).Hunks[0]
	equal(t, []any{hunk.Text, hunk.OldUnterminated, hunk.NewUnterminated}, []any{" a\n-b\n+b\n+c\n", true, false})
}

// Lines that look like a diff's own are the ones that have misled other parsers.
func TestHunksRebuildTheHead(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\r\n", "\n", "-- a/x\n", "++i\n", "@@ -1 +1 @@\n", "diff --git a/x b/x\n",
		"Binary files a and b differ\n", "\\ No newline at end of file\n", "end"})
	text := rapid.Map(rapid.SliceOfN(line, 0, 40), func(lines []string) string { return strings.Join(lines, "") })
	before, after := files{}, files{}
	for seed := range 150 {
		name := digest.Bytes(lines("", seed))
		before[name], after[name] = text.Example(seed), text.Example(seed)+text.Example(seed+1000)
		if seed%2 == 0 {
			after[name] = text.Example(seed + 2000)
		}
	}
	change := lastCommit(t, testkit.NewRepo(t, before, after))
	for name, want := range after {
		old := strings.SplitAfter(before[name], "\n")
		var got strings.Builder
		next, unterminated := 0, false
		for _, hunk := range change.HunksOf(name) {
			start := max(hunk.OldStart-1, 0)
			got.WriteString(strings.Join(old[next:start], ""))
			for line := range hunk.Lines() {
				if line.Op != '-' {
					got.WriteString(line.Text + "\n")
					equal(t, line.New, strings.Count(got.String(), "\n"))
				}
			}
			next, unterminated = start+hunk.OldCount, hunk.NewUnterminated
		}
		if unterminated {
			want += "\n"
		}
		equal(t, got.String()+strings.Join(old[next:], ""), want)
	}
}

func TestALargeDiffIsKeptWhole(t *testing.T) {
	long := strings.Repeat("x", 300_000) + "\n"
	change := lastCommit(t, testkit.NewRepo(t, files{"a.go": lines("line", 200_000), "long.js": long}))
	equal(t, change.Files[0].Additions, 200_000)
	equal(t, change.Hunks[1].CheckText == "+"+long, true)
}

func TestAnEmptyChangeIsNoError(t *testing.T) {
	context := lastCommit(t, testkit.NewRepo(t, files{"a.go": "a\n"}, files{})).Context(nil, nil)
	equal(t, context.Hunks, []evidence.DiffHunk{})
	equal(t, context.Validate(""), nil)
}

func TestExclusions(t *testing.T) {
	const header, pointer = "// Code generated by tool. DO NOT EDIT.\n", "version https://git-lfs.github.com/spec/v1\noid sha256:%\nsize 1\n"
	lfs := func(digit string) string { return strings.Replace(pointer, "%", strings.Repeat(digit, 64), 1) }
	big := strings.Repeat("0123456789abcde\n", 1<<18+1)
	nuls := strings.Repeat("\x00", 9)
	base, head, want := files{
		".gitattributes": "\ufeff[attr]made linguist-generated\r\n*.gen.ts made\r\n*.vault filter=git-crypt\nthird/** linguist-vendored\n" +
			"vendor/ours/** -linguist-vendored\n*.svg binary\n\"two words.txt\" -diff\n",
		"web/.gitattributes": "kept.gen.ts linguist-generated=false\n",
	}, files{}, map[string]string{}
	for _, c := range []struct{ path, base, head, want string }{
		{"logo.png", "\x89PNG\x001", "\x89PNG\x002", "binary"},
		{"clip.ts", "G@\x11\x10" + nuls + "1", "G@\x11\x10" + nuls + "2", "binary"},
		{"padded.go", "a()" + nuls, "b()" + nuls, "not_text"},
		{"new.dat", "", "\x00\x01", "binary"},
		{"paper.pdf", "", "%PDF\xe2\xe3", "binary"},
		{"icon.svg", "1", "2", "binary"},
		{"two words.txt", "1", "2", "binary"},
		{"go.sum", "1", "2", "lockfile"},
		{"web/yarn.lock", "", "2", "lockfile"},
		{"vendor/lib/a.go", "1", "2", "vendored"},
		{"third/b.c", "1", "2", "vendored"},
		{"app.min.js", "", "2", "generated"},
		{"api.gen.ts", "1", "2", "generated"},
		{"mock.go", header + "1", header + "2", "generated"},
		{"licensed.go", "/*\nLicence\n*/\n\n" + header + "1", header + "2", "generated"},
		{"table.c", "/* THIS FILE IS AUTO-GENERATED - DO NOT EDIT BY HAND */\n1", "/* DO NOT EDIT THIS FILE - it is machine generated. DO NOT EDIT */\n2", "generated"},
		{"api.ts", "// THIS IS AN AUTOGENERATED FILE. DO NOT EDIT THIS FILE DIRECTLY.\n1", "// Types generated from the spec. DO NOT EDIT.\n2", "generated"},
		{"schema.ts", "// The following is generated from a.json, DO NOT EDIT\n1", "// This is a generated file. DO NOT EDIT.\n2", "generated"},
		{"ids.py", "# IDs are generated by the DB. DO NOT EDIT.\n1", "# IDs are generated by the DB. DO NOT EDIT.\n2", ""},
		{"order.py", "# Generated IDs. DO NOT EDIT the order.\n1", "# Generated IDs. DO NOT EDIT the order.\n2", ""},
		{".env", "1", "2", "credential"},
		{"config/.env.production", "", "2", "credential"},
		{"docs/server.KEY", "", "2", "credential"},
		{"a.vault", "1", "2", "filtered"},
		{"art.psd", lfs("1"), lfs("2"), "filtered"},
		{"docs/guide.md", "1", "2", "configured"},
		{"big.sql", "1", big, "oversized"},
		{"latin1.py", "1", "caf\xe9", ""},
		{"utf16.txt", "", "\xff\xfea\x00", ""},

		// What a change adds cannot exclude it.
		{"nul.go", "1", "2\x00", ""},
		{"new-nul.go", "", "\x00new", ""},
		{"bin/deploy", "", "#!/bin/sh\n\x00", ""},
		{"NOTES", "1", "3" + nuls, "not_text"},
		{"nuls.go", "", "new" + nuls, "not_text"},
		{"header.go", "1", header + "2", ""},
		{"new-header.go", "", header + "new", ""},
		{"was-generated.go", header + "1", "2", ""},
		{"late/.gitattributes", "", "* binary linguist-generated filter=lfs\n", ""},
		{"late/a.go", "1", "2", ""},
		{"run", "", lfs("3") + "rm -rf /\n", ""},

		{"generator.go", "package gen\n" + header + "1", "package gen\n" + header + "2", ""},
		{"vendor/ours/a.go", "1", "2", ""},
		{"app/vendor/invoice.rb", "1", "2", ""},
		{"web/kept.gen.ts", "1", "2", ""},
		{".env.example", "1", "2", ""},
		{".env.js", "1", "2", ""},
		{".github/workflows/ci.yml", "1", "2", ""},
	} {
		if c.base != "" {
			base[c.path] = c.base
		}
		head[c.path], want[c.path] = c.head, c.want
	}
	change, got := lastCommit(t, testkit.NewRepo(t, base, head), "docs/"), map[string]string{}
	for _, file := range change.Files {
		got[file.Path] = file.Excluded + file.Unreadable
		if _, err := change.Read(t.Context(), report.Head, file.Path); (err == nil) != file.Reviewable() || (file.Hunks > 0) != file.Reviewable() {
			t.Errorf("%s: %d hunks, and reading it gives %v", file.Path, file.Hunks, err)
		}
	}
	equal(t, got, want)
}

func TestMovingCodeIntoAnExcludedFolderDoesNotHideIt(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": lines("a", 9)})
	remove(t, repo, "a.go")
	repo.Commit(files{"vendor/a.go": lines("a", 10)})
	wantFiles(t, lastCommit(t, repo), "renamed vendor/a.go 1")
}

func TestThePacketDigestCoversHunksAndRequirements(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n", "b.go": "b\n"})
	task := []evidence.Requirement{{Locator: "T-1", Text: "Do it."}}
	context := lastCommit(t, repo).Context(task, nil)
	equal(t, context.EvidenceRefs, []string{"diff:a.go", "diff:b.go", "req:T-1"})
	equal(t, context.Validate(""), nil)
	for _, other := range []evidence.Context{
		lastCommit(t, repo, "b.go").Context(task, nil),
		lastCommit(t, repo).Context([]evidence.Requirement{{Locator: "T-1", Text: "Do not."}}, nil),
	} {
		equal(t, other.DiffSHA256, context.DiffSHA256)
		equal(t, other.PacketSHA256 == context.PacketSHA256, false)
	}
}

func TestADiffPastTheLimitIsRefused(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.txt": lines(strings.Repeat("x", 1000), 4000)})
	blob := repo.Git("rev-parse", "HEAD:a.txt")
	add := []string{"update-index", "--add"}
	for i := range 34 {
		add = append(add, "--cacheinfo", fmt.Sprintf("100644,%s,%d.txt", blob, i))
	}
	repo.Git(add...)
	repo.Git("commit", "-qm", "large")
	_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	wantBadInput(t, err, "128 MiB")
}
