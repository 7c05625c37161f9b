package testreport

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func parse(r io.Reader) (*Report, error) {
	p := newParser()
	p.in.Reset(plaintext.Reader(r))
	return p.parse()
}

// samples returns a report of each format, by file name.
func samples(t testing.TB) map[string]string {
	t.Helper()
	texts := map[string]string{}
	files, _ := filepath.Glob("testdata/samples/*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(file)] = string(text)
	}
	return texts
}

func describe(r io.Reader) string {
	report, err := parse(r)
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %v alarms=%q shards=%q truncated=%q\n", report.Format, report.Duration, report.Alarms, report.Shards, report.Truncated)
	for _, c := range report.Cases {
		fmt.Fprintf(&text, "%s %q %q %v", c.Status, *c.Group, c.Name, c.Duration)
		for i, mark := range []bool{c.Retry, c.Flaky, c.Synthetic} {
			if mark {
				text.WriteString([]string{" retry", " flaky", " synthetic"}[i])
			}
		}
		if f := c.Failure; f != nil {
			fmt.Fprintf(&text, "\n    %s:%d %q", f.File, f.Line, f.Message)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestSamplesHoweverTheyWereSaved(t *testing.T) {
	for name, text := range samples(t) {
		want := describe(strings.NewReader(text))
		testkit.Golden(t, "testdata/golden/"+name+".txt", want)
		utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for variant, r := range map[string]io.Reader{
			"BOM":          strings.NewReader("\ufeff" + text),
			"CRLF":         strings.NewReader(strings.ReplaceAll(text, "\n", "\r\n")),
			"UTF-16":       strings.NewReader(utf16),
			"no last LF":   strings.NewReader(strings.TrimSpace(text)),
			"byte by byte": iotest.OneByteReader(strings.NewReader(text)),
		} {
			if got := describe(r); got != want {
				t.Errorf("%s with %s:\n%s", name, variant, got)
			}
		}
	}
}

func TestNoCutLeavesAReportGreen(t *testing.T) {
	var goTest bytes.Buffer
	if err := (reportgen.Run{Tests: 3}).GoTest(&goTest); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{green, goTest.String(), "1..2\nok 1\nok", `{"results":{"tests":[{"name":"a","status":"passed"}]}}`} {
		for cut := range len(strings.TrimSpace(text)) {
			report, err := parse(strings.NewReader(text[:cut]))
			if err == nil && report.Truncated == "" && Count(report).Errored == 0 {
				t.Errorf("%q passes for a whole report", text[:cut])
			}
		}
	}
}

func TestTextAcrossBufferEdges(t *testing.T) {
	for length := bufferSize - 80; length < bufferSize+10; length++ {
		pad := strings.Repeat("]>", length)[:length]
		report, err := parse(strings.NewReader(`<testsuite><testcase name="a"><system-out><![CDATA[` + pad +
			`]]></system-out></testcase><testcase x="` + pad + `" name="b"><failure>seen</failure></testcase></testsuite>`))
		if err != nil || len(report.Cases) != 2 || report.Cases[1].Name != "b" || report.Cases[1].Failure.Message != "seen" {
			t.Fatalf("length %d: %v %+v", length, err, report)
		}
	}
}

func TestHugeTextIsNotKept(t *testing.T) {
	pad := strings.Repeat("chatter ", 2<<20)
	report, err := parse(strings.NewReader(`<testsuite><testcase name="a"><failure>` + pad + "\npanic: at last</failure></testcase></testsuite>"))
	if err != nil {
		t.Fatal(err)
	}
	if f := report.Cases[0].Failure; len(f.Trace) > 32<<10 || f.Message != "panic: at last" {
		t.Errorf("kept %d bytes, with the message %.40q", len(f.Trace), f.Message)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                      "empty",
		"<html></html>":            "not a test report",
		`{"name": "package"}`:      "not a test report",
		"ok  \tmill/wheel\t0.1s\n": "not a test report",
		`<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>`: "declares entities",
		strings.Repeat("<testsuite>", 1000):                     "deeper than",
		"<testsuite><testcase></testsuite>":                     "malformed",
		`{"results":{"tests":[{"duration":"1"}]}}`:              "/results/tests/0/duration",
		`{"a":` + strings.Repeat("[", 100_000):                  "malformed",
	} {
		if _, err := parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gave %v, want %q", text, err, want)
		}
	}
}

func TestWhatRunnersAddToTheirStreams(t *testing.T) {
	const benchmark = `{"Action":"run","Package":"p","Test":"BenchmarkA"}` + "\n"
	for name, c := range map[string]struct {
		text string
		want Counts
	}{
		"prove -v":                {"t/a.t .... \nok 1\n1..1\nok\nt/bcd.t .. \n1..2\nok 1\nok\nok\nAll tests successful.\n", Counts{Total: 3, Passed: 3}},
		"lone CR":                 {"# mill\r1..2\rok 1 - a\rnot ok 2 - b\r", Counts{Total: 2, Passed: 1, Failed: 1}},
		"a benchmark that passes": {benchmark + `{"Action":"pass","Package":"p"}`, Counts{}},
		"a benchmark that panics": {
			benchmark + `{"Action":"output","Package":"p","Test":"BenchmarkA","Output":"BenchmarkA\npanic: jam\n"}` + "\n" + `{"Action":"fail","Package":"p"}`,
			Counts{Total: 1, Errored: 1},
		},
	} {
		if report, err := parse(strings.NewReader(c.text)); err != nil || Count(report) != c.want || len(report.Alarms) != c.want.Errored || report.Truncated != "" {
			t.Errorf("%s:\n%s", name, describe(strings.NewReader(c.text)))
		}
	}
}

func TestAFailuresTypeIsItsMessageOnlyAsALastResort(t *testing.T) {
	for output, want := range map[string]string{"": "assert", "thread 'a' (7) panicked at src/lib.rs:1:5:\nthe wheel jams": "the wheel jams"} {
		report, err := parse(strings.NewReader(`<testsuite><testcase name="a"><failure type="assert"/><system-out>` + output + `</system-out></testcase></testsuite>`))
		if err != nil || report.Cases[0].Failure.Message != want {
			t.Errorf("got %+v, %v, want %q", report.Cases[0].Failure, err, want)
		}
	}
}

func TestDeclaredLatin1(t *testing.T) {
	report, err := parse(strings.NewReader("<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='\xc4pfel'/></testsuite>"))
	if err != nil || report.Cases[0].Name != "Äpfel" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestSeconds(t *testing.T) {
	for text, millis := range map[string]time.Duration{
		"1,507.25": 1507250, "0,375": 375, "1 507,25": 1507250, " 2.5s": 2500, "5e-3": 5, "-3": 0, "NaN": 0, "Inf": 0, "": 0,
	} {
		if got := parseSeconds(text); got != millis*time.Millisecond {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestShardLabels(t *testing.T) {
	for name, want := range map[string]string{
		"unit (2/3)": "unit", "unit [shard 2 of 3]": "unit", "unit-shard-2": "unit", "Shard 2/3: unit": "unit", "unit 2/3": "unit",
		"unit (shard 2)": "unit", "api/v1/2": "api/v1/2", "HTTP 2": "HTTP 2", "db.Shard2Test": "db.Shard2Test",
	} {
		if got := newParser().suiteName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

// fuzz starts from a sample. Whatever is read must be fit to store and to print.
func fuzz(f *testing.F, sample string) {
	f.Add(samples(f)[sample])
	f.Fuzz(func(t *testing.T, text string) {
		report, err := parse(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, c := range report.Cases {
			shown := c.Suite + c.File + c.Class + c.Browser + c.Name
			if c.Status.Failing() {
				shown += c.Failure.Message + c.Failure.Trace + c.Failure.File
			}
			if c.Status == Absent || c.Duration < 0 || !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x00\x1b") {
				t.Errorf("bad case %+v: %q", c, shown)
			}
		}
	})
}

func FuzzJUnit(f *testing.F)  { fuzz(f, "junit.xml") }
func FuzzGoTest(f *testing.F) { fuzz(f, "go.jsonl") }
func FuzzTRX(f *testing.F)    { fuzz(f, "results.trx") }
func FuzzNUnit(f *testing.F)  { fuzz(f, "nunit.xml") }
func FuzzXUnit(f *testing.F)  { fuzz(f, "xunit.xml") }
func FuzzCTRF(f *testing.F)   { fuzz(f, "ctrf.json") }
func FuzzTAP(f *testing.F)    { fuzz(f, "results.tap") }

func BenchmarkLoad(b *testing.B) {
	run := reportgen.Run{Tests: 100_000}
	for name, write := range map[string]func(io.Writer) error{"junit": run.JUnit, "go": run.GoTest} {
		b.Run(name, func(b *testing.B) {
			var text bytes.Buffer
			if err := write(&text); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Load(b.Context(), Sources{Paths: []string{"-"}, Stdin: bytes.NewReader(text.Bytes())}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
