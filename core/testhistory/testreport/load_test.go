package testreport

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const green = `<testsuite name="s"><testcase name="a"/></testsuite>`

func load(t *testing.T, sources Sources) *Batch {
	t.Helper()
	batch, err := Load(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func TestFaultyReports(t *testing.T) { checkCorpus(t, "testdata/faults") }

func TestPublicReports(t *testing.T) { checkCorpus(t, testkit.Shared(t, "reports/public")) }

// checkCorpus holds each file against the format and counts in its folder's expected.tsv.
func checkCorpus(t *testing.T, folder string) {
	table, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		batch := load(t, Sources{Dir: folder, Paths: fields[:1]})
		format, c := "unreadable", Count(batch.Reports...)
		if len(batch.Unreadable) == 0 {
			format = batch.Reports[0].Format
		}
		got := fmt.Sprint(format, " ", c.Total, c.Passed, c.Failed, c.Errored, c.Skipped)
		if want := strings.Join(fields[1:7], " "); got != want {
			t.Errorf("%s: got %s %v, want %s", fields[0], got, batch.Unreadable, want)
		}
	}
}

func zipped(t *testing.T, files testkit.Files) string {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, text := range files {
		entry, _ := writer.Create(name)
		if _, err := io.WriteString(entry, text); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestEveryKindOfSourceKeepsGoodFilesAndNamesBadOnes(t *testing.T) {
	files := testkit.Files{
		"a.xml": green, "deep/b.txt": "1..1\nok 1 - b\n", "cut.xml": green[:30],
		"coverage.xml": "<coverage/>", "notes.txt": "all is well", ".last-run.json": "{}",
	}
	dir := t.TempDir()
	for name, text := range files {
		testkit.WriteFile(t, filepath.Join(dir, "out", name), text)
	}
	testkit.WriteFile(t, filepath.Join(dir, "out.zip"), zipped(t, files))
	for name, sources := range map[string]Sources{
		"folder":       {Paths: []string{"out"}},
		"zip":          {Paths: []string{"out.zip"}},
		"zip on stdin": {Paths: []string{"-"}, Stdin: strings.NewReader(zipped(t, files))},
		"globs":        {Paths: []string{"out/{a,cut}.xml", "**/b.*", "out/a.xml"}},
	} {
		sources.Dir = dir
		batch := load(t, sources)
		if Count(batch.Reports...).Passed != 2 || len(batch.Unreadable) != 1 || !strings.HasSuffix(batch.Unreadable[0].File, "cut.xml") {
			t.Errorf("%s: got %+v and %v", name, Count(batch.Reports...), batch.Unreadable)
		}
	}
	if batch := load(t, Sources{Dir: dir, Paths: []string{"out/a.xml", "gone.xml", "out/notes.txt"}}); len(batch.Unreadable) != 2 {
		t.Errorf("a missing and an unknown file gave %v", batch.Unreadable)
	}
	if _, err := Load(t.Context(), Sources{Dir: dir, Paths: []string{"gone.xml"}}); !errors.Is(err, fault.ErrBad) {
		t.Errorf("no file at all gave %v", err)
	}
}

func TestZipPastTheLimitIsRefusedUnread(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range []string{"a.xml", "b.xml"} {
		if _, err := writer.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: maxBytes/2 + 1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(t.Context(), Sources{Paths: []string{"-"}, Stdin: &archive}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestTooManyCasesAreRefused(t *testing.T) {
	for _, text := range samples(t) {
		p := newParser()
		p.casesLeft = 1
		p.in.Reset(strings.NewReader(text))
		if _, err := p.parse(); !errors.Is(err, errTooManyCases) {
			t.Errorf("got %v for %.40s", err, text)
		}
	}
}
