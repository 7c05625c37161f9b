package evidence_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// everything gathers all the text that a change gives out about paths, errors included.
func everything(t *testing.T, change *evidence.Change, literal string, paths ...string) string {
	var out []string
	note := func(text string, err error) {
		if out = append(out, text); err != nil {
			wantBadInput(t, err)
			out = append(out, err.Error())
		}
	}
	for _, hunk := range change.Hunks {
		note(hunk.Text, nil)
	}
	for _, side := range []report.Side{report.Head, report.Base} {
		sources, err := change.ReadMany(t.Context(), side, paths)
		must(t, err)
		for _, source := range sources {
			note(source.Text, nil)
		}
		for _, path := range paths {
			for _, ref := range []string{"diff:" + path, string(side) + ":" + path, string(side) + ":" + path + ":1", "outline:" + path, "log:" + path} {
				_, err := change.Cite(t.Context(), ref)
				note(lookUp(t, change, ref), err)
			}
			anchored, err := change.Anchor(t.Context(), report.Location{Path: path, Side: side, StartLine: 1, EndLine: 9, Quote: literal})
			note(anchored.Location.Quote, err)
		}
	}
	_, err := change.Walk(t.Context(), nil, func(source *evidence.Source) error { note(source.Text, nil); return nil })
	must(t, err)
	for _, scheme := range []string{"search:", "def:", "uses:"} {
		note(lookUp(t, change, scheme+literal), nil)
	}
	return strings.Join(out, "\n")
}

// lookUp is what a reviewer is shown for a ref.
func lookUp(t *testing.T, change *evidence.Change, ref string) string {
	t.Helper()
	answer, err := lookup.New(change).Read(t.Context(), lookup.Request{Ref: ref})
	must(t, err)
	return answer.Text()
}

func TestTheGateServesNoSecretFile(t *testing.T) {
	repo := testkit.NewRepo(t, files{
		".gitattributes": "*.vault filter=git-crypt\n", "same.vault": "pw=hunter2\n", "config/.env": "pw=hunter2\n",
		"old.env": lines("pw=hunter2", 9), "notes.txt": lines("pw=hunter2 again", 20), "private/plan.md": "pw=hunter2\n", "go.sum": "1\n",
	})
	repo.Git("mv", "old.env", "settings.txt")
	repo.Git("mv", "notes.txt", "notes.pem")
	repo.Commit(files{"a.go": "pw=open\n", "go.sum": "pw=hunter2\n"})
	for _, paths := range [][]string{nil, {"a.go"}, {"settings.txt", "a.go"}} {
		change := pin(t, repo, evidence.Selection{Commit: "HEAD", Paths: paths}, "private/")
		text := everything(t, change, "pw=", "a.go", "same.vault", "config/.env", "old.env", "settings.txt", "notes.txt", "notes.pem", "private/plan.md", "go.sum")
		if strings.Contains(text, "hunter2") || !strings.Contains(text, "pw=open") {
			t.Errorf("narrowed to %q, the change gave out:\n%s", paths, text)
		}
	}
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
	key := func(middle string) string {
		return "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(body, 6) + middle + body[1:] + strings.Repeat(body, 6) + "-----END PRIVATE KEY-----\n"
	}
	line := "id = " + awsKey + "\n"
	change := lastCommit(t, testkit.NewRepo(t, files{"key.txt": key("X"), "same.py": line, "gone.py": "gone\n" + line}, files{"key.txt": key("Y"), "a.py": line, "gone.py": ""}))
	text := everything(t, change, "id = ", "key.txt", "same.py", "a.py", "gone.py")
	if strings.Contains(text, awsKey) || strings.Contains(text, body[10:30]) {
		t.Errorf("the change gave out:\n%s", text)
	}
	equal(t, change.HunksOf("a.py")[0].Text, "+id = [masked:aws-access-key]\n")
	matches, err := change.Search(t.Context(), awsKey[:8])
	must(t, err)
	equal(t, matches.Total, 0)
	for _, quote := range []string{line, "id = [masked:aws-access-key]"} {
		anchored, err := change.Anchor(t.Context(), report.Location{Path: "a.py", StartLine: 1, Quote: quote})
		must(t, err)
		equal(t, []string{anchored.Location.Quote, anchored.Record.SHA256}, []string{"id = [masked:aws-access-key]", digest.Bytes(line)})
	}
}

func TestCite(t *testing.T) {
	repo := testkit.NewRepo(t, files{"src/app.go": "one\r\ntwo\r\nthree", "vendor/lib.go": "lib\n", "gone.go": "g\n"})
	remove(t, repo, "gone.go")
	repo.Commit(files{"src/app.go": "one\r\n2\r\nthree"})
	change := lastCommit(t, repo)
	for _, c := range []struct{ ref, text, bytes string }{
		{"head:src/app.go", "1 |one\r\n2 |2\r\n3 |three\n", "one\r\n2\r\nthree"},
		{"base:src/app.go:2-3", "2 |two\r\n3 |three\n", "two\r\nthree"},
		{"head:src/app.go:2", "2 |2\r\n", "2\r\n"},
		{"head:vendor/lib.go", "1 |lib\n", "lib\n"},
	} {
		_, text, _ := strings.Cut(lookUp(t, change, c.ref), "\n")
		record, err := change.Cite(t.Context(), c.ref)
		must(t, err)
		equal(t, []string{record.Ref, text, record.SHA256}, []string{c.ref, c.text, digest.Bytes(c.bytes)})
	}
	record, err := change.Cite(t.Context(), "diff:gone.go")
	must(t, err)
	equal(t, record, change.Context(nil, nil).Registry[0])
	equal(t, lookUp(t, change, "diff:gone.go"), "== diff:gone.go (deleted)\n@@\n1-|g\n")

	for ref, want := range map[string]string{
		"head:app.go":           "the nearest path is src/app.go",
		"head:../src/app.go":    "the nearest path is src/app.go",
		"head:src":              "is a folder",
		"head:src/app.go:2-4":   "has 3 lines",
		"head:src/app.go:0":     "has 3 lines",
		"head:src/app.go:3-2":   "rising range",
		"head:gone.go":          "use the side base",
		"diff:vendor/lib.go":    "not a changed path",
		"diff:src/app.go:1-2":   "takes no lines",
		"src/app.go:1":          "not an evidence ref",
		"search: ":              "a search takes a literal",
		"search:two\nor more\n": "on one line",
	} {
		_, err := change.Cite(t.Context(), ref)
		wantBadInput(t, err, want)
	}
}

func TestSearchIsBoundedAndSaysWhatItLeftOut(t *testing.T) {
	change := lastCommit(t, testkit.NewRepo(t,
		files{"a.go": strings.Repeat("x", 9000) + "needle\n", ".env": "needle\n", "old.txt": "needle" + strings.Repeat("\n", 9000) + strings.Repeat("\x00", 9), "c.go": "needle\n"},
		files{"b.go": lines("needle", 150)}))
	var searching sync.WaitGroup
	for range 3 {
		searching.Go(func() {
			matches, err := change.Search(t.Context(), "needle")
			if err != nil {
				t.Error(err)
				return
			}
			equal(t, []int{matches.Total, len(matches.Shown), matches.Searched}, []int{152, 100, 3})
			equal(t, matches.Shown[:2], []evidence.Match{{Path: "a.go", Line: 1, Text: "…" + strings.Repeat("x", 60) + "needle"}, {Path: "b.go", Line: 1, Text: "needle 1"}})
			equal(t, strings.Contains(lookUp(t, change, "search:needle"), "152 lines in 3 files searched; not searched: 1 excluded, 1 unreadable, 0 missing from this clone; only the first 100"), true)
		})
	}
	searching.Wait()
}

func FuzzCite(f *testing.F) {
	change := lastCommit(f, testkit.NewRepo(f, files{"a.go": lines("a", 5), "a.go:1": "", ".env": "x"}))
	for _, ref := range []string{"head:a.go:1-5", "base:a.go", "head:a.go:1", "head:a.go:1:1", "diff:a.go:2", "head::", "head:a.go:99999999999", "diff:"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		record, err := change.Cite(t.Context(), ref)
		if err != nil && !errors.Is(err, fault.ErrBad) || err == nil && (record.Ref != ref || len(record.SHA256) != 64 || record.EndLine > 5) {
			t.Errorf("%q gives %+v, %v", ref, record, err)
		}
	})
}

func TestAHyphenatedNameIsNotTakenForItsLastWord(t *testing.T) {
	if _, name, err := evidence.SplitName("tmux-start"); err == nil || !strings.Contains(err.Error(), "search:tmux-start") {
		t.Errorf("got %q and %v", name, err)
	}
	if owner, name, err := evidence.SplitName("conn->start(-1)"); owner != "conn" || name != "start" || err != nil {
		t.Errorf("got %q, %q and %v", owner, name, err)
	}
}
