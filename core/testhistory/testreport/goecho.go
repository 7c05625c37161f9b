package testreport

import (
	"bytes"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// GoOutput is what the user of `go test` has asked to see.
type GoOutput int

// Without a flag, with -v, and with -json.
const (
	GoQuiet GoOutput = iota
	GoVerbose
	GoJSON
)

// FollowGo reads the output of go test -json as it comes, and prints to out what go test would have printed.
func FollowGo(stream io.Reader, out io.Writer, style GoOutput) (*Batch, error) {
	p, hash := newParser(), xxhash.New()
	p.in.Reset(io.TeeReader(stream, hash))
	p.report = &Report{}
	err := p.readGoTest(&goEcho{out: out, style: style, held: map[string]*heldOutput{}})
	if p.casesLeft < 0 {
		return nil, errTooManyCases
	}
	p.report.Digest = hex.EncodeToString(hash.Sum(nil))
	batch := &Batch{}
	batch.add("the output of go test", p.report)
	return batch, err
}

// goEcho turns events back into text. A nil one prints nothing.
type goEcho struct {
	out   io.Writer
	style GoOutput
	// held is, by package, the output that is printed only if something fails.
	held map[string]*heldOutput
}

type heldOutput struct {
	tests map[string][]byte
	own   []byte
}

func (e *goEcho) print(text []byte) {
	if e != nil && len(text) > 0 {
		_, _ = e.out.Write(text) // The run is recorded even if nobody reads along.
	}
}

func (e *goEcho) wantsFraming() bool { return e != nil && e.style != GoQuiet }

func (e *goEcho) event(event *goEvent, line []byte) {
	switch {
	case e == nil:
	case e.style == GoJSON:
		e.print(line)
	case e.style == GoVerbose || event.Package == "" || strings.HasPrefix(event.Test, "Benchmark"):
		e.print([]byte(event.Output))
	default:
		e.hold(event)
	}
}

func (e *goEcho) hold(event *goEvent) {
	pkg := e.held[event.Package]
	if pkg == nil {
		pkg = &heldOutput{tests: map[string][]byte{}}
		e.held[event.Package] = pkg
	}
	switch status := goStatus(event.Action); {
	case event.Test != "" && status != Absent:
		if status == Failed {
			e.print(pkg.tests[event.Test])
		}
		delete(pkg.tests, event.Test)
	case event.Test != "" && strings.HasPrefix(event.Output, "--- FAIL"): // Without -v, the heading comes first.
		pkg.tests[event.Test] = slices.Concat([]byte(event.Output), pkg.tests[event.Test])
	case event.Test != "" && event.Output != "" && !strings.HasPrefix(event.Output, "=== "):
		pkg.tests[event.Test] = append(pkg.tests[event.Test], event.Output...)
	case event.Test != "":
	case status == Absent:
		pkg.own = append(pkg.own, event.Output...)
	case status == Failed:
		e.release(event.Package)
	default:
		e.print(pkg.own[bytes.LastIndexByte(bytes.TrimSuffix(pkg.own, []byte("\n")), '\n')+1:])
		delete(e.held, event.Package)
	}
}

func (e *goEcho) release(name string) {
	pkg := e.held[name]
	for _, test := range slices.Sorted(maps.Keys(pkg.tests)) {
		e.print(pkg.tests[test])
	}
	e.print(pkg.own)
	delete(e.held, name)
}

// flush prints what the packages that never ended had said.
func (e *goEcho) flush() {
	if e != nil {
		for _, name := range slices.Sorted(maps.Keys(e.held)) {
			e.release(name)
		}
	}
}
