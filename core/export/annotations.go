package export

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// writeAnnotations writes GitHub Actions workflow commands, one to a line. The outcome comes
// first, because GitHub shows only a step's first ten annotations of each level.
func writeAnnotations(w io.Writer, d *document) error {
	// The runner also obeys the older ##[command] anywhere in a line.
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	separators := strings.NewReplacer(":", "%3A", ",", "%2C")
	property := func(text string) string { return separators.Replace(data.Replace(terminal.Line(text))) }

	var out strings.Builder
	command := "notice"
	if d.Incomplete() && d.askedModel() {
		command = "warning"
	}
	outcome := safeLine(d.Headline() + ". " + d.Caveat())
	fmt.Fprintf(&out, "::%s title=%s::%s\n", command, toolName, data.Replace(outcome))
	commands := map[report.Level]string{report.Error: "error", report.Warning: "warning"}
	for _, i := range d.diagnostics() {
		at := d.onHead(i.At())
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n", cmp.Or(commands[i.Level], "notice"),
			property(at.Path), at.StartLine, at.EndLine, property(toolName+" "+i.Rule), data.Replace(i.plain()))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
