package terminal_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func TestTextStaysText(t *testing.T) {
	type named string
	const hostile, shown = "a\x1b[2J\r\u009b\u202e\xff\tb", `a\x1b[2J\r\u009b\u202e` + "\ufffd\tb"
	var out strings.Builder
	p := terminal.New(&out)
	for _, value := range []any{hostile, named(hostile), errors.New(hostile), terminal.Red.Of(hostile)} {
		p.Printf("%v\n", value)
		p.Table("", [][]any{{value}})
	}
	p.Block("", hostile+"\r\n"+hostile)
	if want := strings.Repeat(shown+"\n", 10); out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func ExamplePrinter_Table() {
	terminal.New(os.Stdout).Table("| ", [][]any{
		terminal.Header("PATH", "CHANGE"), {"café.go", terminal.Count(1, "hunk")}, {"a\nb", terminal.Count(2, "hunk")},
	})
	// Output:
	// | PATH     CHANGE
	// | café.go  1 hunk
	// | a\nb     2 hunks
}

func TestAFailedWriteIsKept(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	p := terminal.New(writer)
	if p.Printf("lost"); !errors.Is(p.Err(), io.ErrClosedPipe) {
		t.Errorf("got %v", p.Err())
	}
}
