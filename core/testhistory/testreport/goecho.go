package testreport

import (
	"bytes"
	"encoding/hex"
	"io"
	"maps"
	"slices"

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
	if len(text) > 0 {
		_, _ = e.out.Write(text) // The run is recorded even if nobody reads along.
	}
}

func (e *goEcho) wantsFraming() bool { return e != nil && e.style != GoQuiet }

func (e *goEcho) stray(line []byte) {
	if e != nil {
		e.print(line)
	}
}

func (e *goEcho) event(event *goEvent, line []byte) {
	switch {
	case e == nil:
	case e.style == GoJSON:
		e.print(line)
	case e.style == GoVerbose || len(event.pkg) == 0 || bytes.HasPrefix(event.test, []byte("Benchmark")):
		e.print(event.output)
	default:
		e.hold(event)
	}
}

func (e *goEcho) hold(event *goEvent) {
	pkg := e.held[string(event.pkg)]
	if pkg == nil {
		pkg = &heldOutput{tests: map[string][]byte{}}
		e.held[string(event.pkg)] = pkg
	}
	switch status := goStatus(event.action); {
	case len(event.test) > 0 && status != Absent:
		if status == Failed {
			e.print(pkg.tests[string(event.test)])
		}
		delete(pkg.tests, string(event.test))
	case len(event.test) > 0 && bytes.HasPrefix(event.output, []byte("--- FAIL")): // Without -v, the heading comes first.
		pkg.tests[string(event.test)] = slices.Concat(event.output, pkg.tests[string(event.test)])
	case len(event.test) > 0 && len(event.output) > 0 && !bytes.HasPrefix(event.output, []byte("=== ")):
		pkg.tests[string(event.test)] = append(pkg.tests[string(event.test)], event.output...)
	case len(event.test) > 0:
	case status == Absent:
		pkg.own = append(pkg.own, event.output...)
	case status == Failed:
		e.release(string(event.pkg))
	default:
		e.print(pkg.own[bytes.LastIndexByte(bytes.TrimSuffix(pkg.own, []byte("\n")), '\n')+1:])
		delete(e.held, string(event.pkg))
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
