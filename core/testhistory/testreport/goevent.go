package testreport

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// goEvent is one line of go test -json.
type goEvent struct {
	Action, Package, Test, Output, ImportPath, FailedBuild string
	Elapsed                                                float64
}

// isGoFraming says whether a line only announces what another event says. Half of a stream's lines do.
// The pattern cannot match inside a string, where its quotes would be escaped.
func isGoFraming(line []byte) bool {
	_, output, _ := bytes.Cut(line, []byte(`Output":"`))
	return bytes.HasSuffix(output, []byte("\"}\n")) &&
		(bytes.HasPrefix(output, []byte("=== RUN ")) || bytes.HasPrefix(output, []byte("--- PASS: ")) ||
			bytes.HasPrefix(output, []byte("=== PAUSE ")) || bytes.HasPrefix(output, []byte("=== CONT ")))
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode replaces the event with a line's, and says whether that is one.
func (event *goEvent) decode(line []byte) bool {
	*event = goEvent{}
	return json.Unmarshal(line, event, lenient) == nil && event.Action != ""
}
