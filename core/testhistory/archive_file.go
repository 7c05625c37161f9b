package testhistory

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/outfile"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// archiveStart tells an archive from a report.
const archiveStart = `{"qa_orch_test_history":`

// Export writes the runs and causes of a cycle, or with none named of the whole project.
func (c *Client) Export(ctx context.Context, scope CycleScope, w io.Writer) (Merged, error) {
	a, err := ask(ctx, c, scope, c.Backend.Export)
	if err != nil {
		return Merged{}, err
	}
	return a.count(), a.write(w)
}

func (a *Archive) write(w io.Writer) error {
	return json.MarshalWrite(w, a, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// ExportFile is Export into a file, which is replaced only once the export is whole.
func (c *Client) ExportFile(ctx context.Context, scope CycleScope, path string) (Merged, error) {
	a, err := ask(ctx, c, scope, c.Backend.Export)
	if err != nil {
		return Merged{}, err
	}
	text, w := io.Pipe()
	defer text.Close()
	go func() { w.CloseWithError(a.write(w)) }()
	return a.count(), outfile.Replace(path, text)
}

// readArchive returns nil, and reads nothing, where in holds something else.
func readArchive(in *bufio.Reader) (*Archive, error) {
	head, _ := in.Peek(100) // Whoever reads next meets the same error.
	if !strings.HasPrefix(strings.Join(strings.Fields(string(head)), ""), archiveStart) {
		return nil, nil
	}
	var a Archive
	err := json.UnmarshalRead(in, &a)
	switch {
	case a.Version > archiveVersion:
		return nil, errors.New(archiveFault + "of a later format; upgrade qa-orch")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New(archiveFault + "truncated; export it again")
	case err != nil || !a.isValid():
		return nil, errors.New(archiveFault + "damaged; export it again")
	}
	a.mask()
	return &a, nil
}

// isArchiveFault says whether an unreadable file was an archive, which says nothing about any run.
func isArchiveFault(file testreport.Unreadable) bool {
	return strings.HasPrefix(file.Reason, archiveFault)
}

// mask treats the archive's text like a report's, since anyone may have written it.
func (a *Archive) mask() {
	for _, cycle := range a.Cycles {
		for i, cause := range cycle.Causes {
			cycle.Causes[i].Note = cut(secret.MaskProse(cause.Note))
		}
		for _, r := range cycle.Entries {
			maskMessages(r.Results.Failures)
			for test, trace := range r.Results.Traces {
				r.Results.Traces[test] = secret.MaskLog(trace)
			}
		}
	}
}
