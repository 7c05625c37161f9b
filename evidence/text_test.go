package evidence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestSourceIsReadHoweverItWasSaved(t *testing.T) {
	for name, c := range map[string]struct {
		save  func(string) string
		first string
	}{
		"Latin-1":   {func(s string) string { return "caf\xe9" + s }, "caf\ufffd"},
		"Shift-JIS": {func(s string) string { return "\x89\xef" + s }, "\ufffd\ufffd"},
		"a NUL":     {func(s string) string { return "\x00" + s }, "␀"},
		"UTF-16LE":  {func(s string) string { return utf16(unicode.LittleEndian, unicode.UseBOM, "é"+s) }, "é"},
		"UTF-16BE":  {func(s string) string { return utf16(unicode.BigEndian, unicode.UseBOM, "é"+s) }, "é"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := testkit.NewRepo(t, files{"a.js": c.save("\nold()\n")})
			repo.Write(files{"a.js": c.save("\nk = '" + awsKey + "'\n"), "new.js": c.save("\n")})
			change := uncommitted(t, repo)
			equal(t, change.Hunks[0].Text, " "+c.first+"\n-old()\n+k = '[masked:aws-access-key]'\n")
			equal(t, change.Hunks[1].Text, "+"+c.first+"\n")
			_, err := change.Anchor(t.Context(), report.Location{Path: "a.js", StartLine: 2, Quote: "k = '[masked:aws-access-key]'"})
			must(t, err)
			wantSameAsCommit(t, repo, change)
		})
	}
}

func TestUTF16WithNoMarkIsNotGuessedButIsScreened(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		old, added := utf16(order, unicode.IgnoreBOM, "// настройки приложения\n"), utf16(order, unicode.IgnoreBOM, "k = "+awsKey+"\n")
		repo := testkit.NewRepo(t, files{"old.js": old, ".env": old})
		repo.Write(files{".env": old + added, "new.js": added, "new.reg": old + added, "old.js": old + added})
		onDisk := uncommitted(t, repo)
		repo.Commit(nil)
		for _, change := range []*evidence.Change{onDisk, lastCommit(t, repo)} {
			wantFiles(t, change, "modified .env credential", "added new.js not_text", "added new.reg not_text", "modified old.js not_text")
			hunks, _ := screened(t, change)
			const key = " +[masked:aws-access-key]"
			equal(t, hunks, []string{".env:2" + key, "new.js:1" + key, "new.reg:2" + key, "old.js:2" + key})
		}
	}
}

func TestPlainTextThatIsMarkedForLFSIsScreened(t *testing.T) {
	repo := testkit.NewRepo(t, files{".gitattributes": "*.bin filter=lfs\n*.json filter=lfs\n*.vault filter=crypt\n"})
	repo.Commit(files{"a.bin": awsKey + "\n", "b.json": awsKey + "\n", "c.bin": "\x00" + awsKey})
	committed, _ := screened(t, lastCommit(t, repo))
	equal(t, committed, []string{"a.bin:1 +[masked:aws-access-key]", "b.json:1 +[masked:aws-access-key]"})

	repo.Git("config", "filter.lfs.clean", "false")
	repo.Git("config", "filter.crypt.clean", "false")
	repo.Write(files{"d.bin": awsKey + "\n", "e.vault": awsKey + "\n"})
	onDisk, _ := screened(t, uncommitted(t, repo))
	equal(t, onDisk, []string{"d.bin:1 +[masked:aws-access-key]"})
}

func TestUTF16WithAppendedUTF8IsUnreadable(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		repo := testkit.NewRepo(t, files{
			"a.js": utf16(order, unicode.UseBOM, "a()\r\n") + "debugger;\n", "b.txt": utf16(order, unicode.UseBOM, "a ਕਰਨਾ"), "c.txt": utf16(order, unicode.UseBOM, "a ありがとう\n"),
		})
		wantFiles(t, lastCommit(t, repo), "added a.js not_text", "added b.txt 1", "added c.txt 1")
	}
}

func TestUTF8AppendedToExcludedUTF16IsScreened(t *testing.T) {
	line := "TOKEN=ghp_" + "Zk8Qw3Rt7Yp2Lm9Xc4Vb6Nh1Js5Df0Ga8KeU"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		old := utf16(order, unicode.UseBOM, "# настройки\r\nOLD_"+line+"\r\n")
		for _, added := range []string{line, line + "\n", line + "\n" + utf16(order, unicode.IgnoreBOM, "B=2\r\n")} {
			repo := testkit.NewRepo(t, files{".env": old})
			repo.Write(files{".env": old + added})
			screened, err := uncommitted(t, repo).Screened(t.Context())
			must(t, err)
			if len(screened) != 1 || len(screened[0].Hunks) != 1 || screened[0].Hunks[0].NewStart != 3 {
				t.Errorf("%q: got %v", added, screened)
			}
		}
	}
}

func TestAnEnormousLineIsElidedAndDeclared(t *testing.T) {
	image, data := `"png": "`+strings.Repeat("iVBOR+", 20_000)+`", "next": 1`, "rows = ["+strings.Repeat("1, ", 50_000)+"]; run()"
	change := lastCommit(t, testkit.NewRepo(t, files{"a.ipynb": image + "\n", "b.js": data + "\n"}))
	equal(t, change.Hunks[0].Text, `+"png": "[elided: 120000 bytes]", "next": 1`+"\n")
	equal(t, change.Hunks[0].CheckText, "+"+image+"\n")
	equal(t, []int{change.Files[0].ElidedBytes, change.Files[1].ElidedBytes}, []int{120_000, len(data) - 16_000})
	equal(t, []bool{change.Files[0].HidesCode, change.Files[1].HidesCode}, []bool{false, false})
	source, err := change.Read(t.Context(), report.Head, "b.js")
	must(t, err)
	equal(t, []bool{"+"+source.Text == change.Hunks[1].Text, strings.HasSuffix(source.Text, "]; run()\n")}, []bool{true, true})
}

func TestCodeInTheCutOfALineIsNotCovered(t *testing.T) {
	line := strings.Repeat("a(1); ", 12_000)
	change := lastCommit(t, testkit.NewRepo(t, files{"a.js": line, "b.svg": line, "c.js": line[:16_000]}))
	equal(t, []bool{change.Files[0].HidesCode, change.Files[1].HidesCode, change.Files[2].HidesCode}, []bool{true, false, false})
}

func screened(t *testing.T, change *evidence.Change) (hunks []string, sites []evidence.Site) {
	all, err := change.Screened(t.Context())
	must(t, err)
	var locations []report.Location
	for _, file := range all {
		for _, hunk := range file.Hunks {
			hunks = append(hunks, fmt.Sprint(file.Path, ":", hunk.NewStart, " ", strings.TrimSpace(hunk.Text)))
			locations = append(locations, report.Location{Path: file.Path, StartLine: hunk.NewStart})
		}
	}
	sites, err = change.Sites(t.Context(), locations)
	must(t, err)
	return hunks, sites
}

func TestExcludedFilesLeaveOnlyTheMarkersOfTheirAddedLines(t *testing.T) {
	const key, old = "k = " + awsKey + "\n", "old = " + awsKey + "\n"
	repo := testkit.NewRepo(t, files{".env": old, "go.sum": "a\n", "vendor/old.js": old})
	repo.Write(files{
		".env": "DB_PASSWORD=kestrel4417\n" + old, "go.sum": "a\n  <<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n", "vendor/old.js": "moved()\n" + old,
		"vendor/z.rst": "Installing\n<<<<<<<<<<\n<<<<<<<< ours:a\nb\n========\nc\n>>>>>>>> theirs:b\n",
		"app.min.js":   strings.Repeat("a();\n", 1_000_000) + key, "vendor/wide.js": utf16(unicode.BigEndian, unicode.UseBOM, "\n"+key),
	})
	want := []string{
		".env:1 +[masked:generic-secret]", "app.min.js:1000001 +[masked:aws-access-key]", "go.sum:2 +<<<<<<<", "vendor/wide.js:2 +[masked:aws-access-key]",
		"vendor/z.rst:3 +<<<<<<<",
	}
	onDisk, firstSites := screened(t, uncommitted(t, repo))
	repo.Git("add", "-A")
	staged, _ := screened(t, pin(t, repo, evidence.Selection{Staged: true}))
	repo.Commit(nil)
	committed, sites := screened(t, lastCommit(t, repo))
	equal(t, [][]string{onDisk, staged, committed}, [][]string{want, want, want})
	equal(t, firstSites, sites)
}

func TestSnapshotsStoreABlobOnceAndAnExcludedOneNever(t *testing.T) {
	const header = "// Code generated by x. DO NOT EDIT.\n"
	repo, dataDir := testkit.NewRepo(t, files{"mock.go": header}), t.TempDir()
	repo.Write(files{"staged.go": "s\n", "vendor/staged.go": "v\n"})
	repo.Git("add", "-A")
	repo.Write(files{"a.png": "\x89PNG\x00", "yarn.lock": "l\n", "docs/a.md": "d\n", "mock.go": header + "m\n", "kept.go": "k\n"})
	stored := func() int {
		blobs, err := filepath.Glob(filepath.Join(dataDir, "blobs", "*", "*"))
		must(t, err)
		return len(blobs)
	}
	var change *evidence.Change
	for i := range 3 {
		repo.Write(files{"edited.go": fmt.Sprintln(i)})
		exclude := []string{"docs/"}
		commits, err := evidence.ResolveExcluding(t.Context(), dataDir, evidence.Selection{Repository: repo.Dir}, func(*evidence.Range) []string { return exclude })
		must(t, err)
		change, err = commits.Diff(t.Context(), exclude)
		must(t, err)
		equal(t, stored(), 3+i)
	}
	wantFiles(t, change, "added a.png binary", "added docs/a.md configured", "added edited.go 1", "added kept.go 1",
		"modified mock.go generated", "added staged.go 1", "added vendor/staged.go vendored", "added yarn.lock lockfile")
	work, err := change.Work(t.Context())
	must(t, err)
	for _, edit := range work.Edits {
		equal(t, edit.ID, repo.Git("hash-object", edit.Path))
	}
	must(t, evidence.PruneSnapshots(dataDir, []evidence.Handle{change.Handle()}, 0))
	equal(t, stored(), 3)
	must(t, os.RemoveAll(filepath.Join(repo.Dir, "kept.go")))
	_, err = evidence.Reopen(t.Context(), dataDir, change.Handle())
	must(t, err)
}

func TestTheDefaultBaseIsTheNearestCopy(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	repo.Git("switch", "-qc", "topic")
	fork := repo.Commit(files{"theirs.go": "t\n"})
	tip := repo.Commit(files{"later.go": "l\n"})
	repo.Git("update-ref", "refs/remotes/mirror/main", fork)
	repo.Git("update-ref", "refs/remotes/upstream/main", tip)
	repo.Git("reset", "-q", "--hard", fork)
	repo.Git("update-ref", "refs/remotes/contributor/main", repo.Commit(files{"mine.go": "m\n"}))
	for range 2 {
		change := pin(t, repo, evidence.Selection{})
		wantFiles(t, change, "added mine.go 1")
		equal(t, change.TargetSHA, tip)
		repo.Git("switch", "-qC", "main") // Commits on main that are not pushed are work too.
	}
}

func TestAChangeOfFormat1KeepsItsHunkNumbers(t *testing.T) {
	handle := lastCommit(t, testkit.NewRepo(t, files{"a.py": "caf\xe9\n", "b.py": "b\x00\n", "c.py": "c\n"})).Handle()
	handle.Decodes = false
	change, err := evidence.Reopen(t.Context(), t.TempDir(), handle)
	must(t, err)
	wantFiles(t, change, "added a.py not_text", "added b.py not_text", "added c.py 1")
}

func TestAChangeOfFormat1ExcludesAndSearchesAsItDid(t *testing.T) {
	const header = "# IDs are generated by the DB. DO NOT EDIT.\n"
	repo := testkit.NewRepo(t, files{"a.py": header, "latin.py": "price = 'caf\xe9'\n"}, files{"a.py": header + "a\n", "c.py": "price\n"})
	handle := lastCommit(t, repo).Handle()
	for decodes, want := range map[bool]int{false: 1, true: 2} {
		handle.Decodes = decodes
		change, err := evidence.Reopen(t.Context(), t.TempDir(), handle)
		must(t, err)
		matches, err := change.Search(t.Context(), "price")
		must(t, err)
		if matches.Total != want || (change.Files[0].Excluded == "") != decodes {
			t.Errorf("decodes %v: %d matches, and the files are %+v", decodes, matches.Total, change.Files)
		}
	}
}
