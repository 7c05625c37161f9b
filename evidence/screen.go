package evidence

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Screened gives the files that no reviewer sees, as the checks for secrets and conflicts may: each added
// line that holds either is a hunk's line, of which only the markers are left.
func (c *Change) Screened(ctx context.Context) (files []report.File, err error) {
	added, err := c.addedTraces(ctx)
	for _, f := range c.Files {
		file := report.File{Path: f.Path, OldPath: f.OldPath, Status: f.Status}
		for i, trace := range added[f.Path] {
			if i == 0 || trace.Line != added[f.Path][i-1].Line+1 {
				file.Hunks = append(file.Hunks, report.Hunk{NewStart: trace.Line})
			}
			file.Hunks[len(file.Hunks)-1].Text += "+" + trace.Markers + " \n"
		}
		if file.Hunks != nil {
			files = append(files, file)
		}
	}
	return files, err
}

// addedTraces finds, by path, the traces that the head of an excluded or unreadable file has and its base lacks.
func (c *Change) addedTraces(ctx context.Context) (map[string][]git.Trace, error) {
	return c.traces.Get(func() (map[string][]git.Trace, error) {
		var deltas []git.Delta
		for i, delta := range c.deltas {
			if f := c.Files[i]; !f.Reviewable() && strings.HasPrefix(delta.New.Mode, "100") && (f.Excluded != Binary || !isMedia(f.Path)) && delta.Old.ID != delta.New.ID {
				deltas = append(deltas, delta)
			}
		}
		added := map[string][]git.Trace{}
		err := c.readTraces(ctx, deltas, func(d git.Delta) git.Entry { return d.New }, func(path string, traces []git.Trace) { added[path] = traces })
		if err != nil {
			return nil, err
		}
		deltas = slices.DeleteFunc(deltas, func(d git.Delta) bool { return added[d.Path()] == nil || !strings.HasPrefix(d.Old.Mode, "100") })
		return added, c.readTraces(ctx, deltas, func(d git.Delta) git.Entry { return d.Old }, func(path string, traces []git.Trace) {
			old := map[string]int{}
			for _, trace := range traces {
				old[trace.Digest]++
			}
			added[path] = slices.DeleteFunc(added[path], func(trace git.Trace) bool {
				old[trace.Digest]--
				return old[trace.Digest] >= 0
			})
		})
	})
}

func (c *Change) readTraces(ctx context.Context, deltas []git.Delta, side func(git.Delta) git.Entry, visit func(string, []git.Trace)) error {
	var paths, ids []string
	kept := func(path, id string) memo.Result {
		return memo.Of("traces", c.identify(git.Delta{New: git.Entry{Path: path, ID: id}}))
	}
	for _, delta := range deltas {
		if traces := []git.Trace(nil); kept(delta.Path(), side(delta).ID).Load(&traces) {
			visit(delta.Path(), traces)
		} else {
			paths, ids = append(paths, delta.Path()), append(ids, side(delta).ID)
		}
	}
	return c.commits.objects.Streams(ctx, ids, func(i int, _ int64, content io.Reader) error {
		path := paths[i]
		if content == nil {
			return git.MissingBlob(path, c.HeadSHA)
		}
		start, err := io.ReadAll(io.LimitReader(content, git.MaxBlobSize))
		standIn, isStandIn := git.Blob{Text: string(start)}.StandIn()
		traces := standIn.Traces
		if err == nil && (!isStandIn || !c.Snapshot) {
			traces, err = screen(path, io.MultiReader(bytes.NewReader(start), content))
		}
		if err == nil {
			kept(path, ids[i]).Save(&traces)
			visit(path, traces)
		}
		return err
	})
}

// screen finds the secrets and conflict markers in a file of any size.
func screen(path string, content io.Reader) ([]git.Trace, error) {
	raw := bufio.NewReaderSize(content, sniffed)
	start, _ := raw.Peek(sniffed) // The next read fails too.
	if isMedia(path) && (bytes.IndexByte(start, 0) >= 0 || !utf8.Valid(start[:bytes.LastIndexByte(start, '\n')+1])) {
		return nil, nil
	}
	if !(git.Blob{Text: string(start)}).UTF16() {
		return screenText(path, raw)
	}
	var appended narrowLines
	traces, err := screenText(path, io.TeeReader(raw, &appended))
	more, _ := screenText(path, bytes.NewReader(bytes.ToValidUTF8(appended, nil))) // Memory does not fail.
	traces = append(traces, more...)
	slices.SortStableFunc(traces, func(a, b git.Trace) int { return a.Line - b.Line })
	return traces, err
}

// narrowLines keeps what a shell has appended to UTF-16: of each line, what follows its last NUL or like byte.
type narrowLines []byte

func (n *narrowLines) Write(data []byte) (int, error) {
	for _, c := range data {
		if *n = append(*n, c); c < '\t' {
			*n = (*n)[:bytes.LastIndexByte(*n, '\n')+1]
		}
	}
	return len(data), nil
}

func screenText(path string, content io.Reader) (traces []git.Trace, err error) {
	hide := func(path, text string) string { return secret.MaskFile(path, text) }
	if IsCredential(path) {
		hide = secret.MaskCredentials
	}
	text, number, inConflict, isDocument := bufio.NewReader(plaintext.Reader(content)), 0, false, language.IsDocument(path)
	for {
		chunk, err := readChunk(text)
		if chunk == "" || err != nil || number == 0 && !isTextual(chunk) {
			return traces, err
		}
		chunk = defuse(strings.ReplaceAll(chunk, "\x00", "")) // Without them, UTF-16 that lacks its mark reads too.
		masked := hide(path, chunk)
		for line := range strings.Lines(chunk) {
			var shown string
			shown, masked, _ = strings.Cut(masked, "\n")
			if !isDocument { // There, an indented marker is an example.
				shown = strings.TrimLeft(shown, " \t")
			}
			if markers := markersOf(shown, &inConflict); markers != "" {
				traces = append(traces, git.Trace{Line: number + 1, Markers: markers, Digest: digest.Bytes(strings.TrimSpace(line))[:32]})
			}
			number += strings.Count(line, "\n")
		}
	}
}

// readChunk reads some megabytes, and then on to the end of the line if that is near.
func readChunk(text *bufio.Reader) (string, error) {
	var chunk strings.Builder
	_, err := io.CopyN(&chunk, text, git.MaxBlobSize)
	if err == nil {
		var rest []byte
		rest, err = text.ReadSlice('\n')
		chunk.Write(rest)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	return chunk.String(), err
}

// isTextual says whether a file starts with hardly any control characters, NULs and the halves of UTF-16 aside.
func isTextual(text string) bool {
	start, controls := text[:min(len(text), sniffed)], 0
	for _, c := range []byte(start) {
		if c != 0 && c < '\t' || c > '\r' && c < 0x1b {
			controls++
		}
	}
	return controls*50 <= len(start) || mayBeUTF16(start)
}

// markersOf is all that is kept of a masked line. A conflict counts once, at its first marker.
func markersOf(line string, inConflict *bool) string {
	word, label, _ := strings.Cut(strings.TrimSuffix(line, "\r"), " ")
	// Git writes longer markers too. An underline has no label, and a banner ends as it starts.
	if len(word) > 7 && label != "" && strings.Trim(word, word[:1]) == "" && !strings.ContainsAny(label, "<>") {
		word = word[:7]
	}
	switch {
	case word == "<<<<<<<":
		*inConflict = true
		return word
	case word == ">>>>>>>" && !*inConflict:
		return word
	case word == ">>>>>>>":
		*inConflict = false
	}
	kinds := mask.Kinds(line)
	slices.Sort(kinds)
	markers := lists.Map(slices.Compact(kinds), mask.Marker)
	return strings.Join(markers, " ")
}

// screenedSites identifies the lines that have a trace by that, which a snapshot and a commit share.
func (c *Change) screenedSites(ctx context.Context, locations []report.Location, sites []Site) error {
	for i, at := range locations {
		if file, isChanged := c.File(at.Path); !isChanged || file.Reviewable() || at.Side == report.Base {
			continue
		}
		added, err := c.addedTraces(ctx)
		if err != nil {
			return err
		}
		parts := []string{at.Path}
		for _, trace := range added[at.Path] { // Keys of one sort start alike, so all of a key's lines count.
			if trace.Line == at.StartLine+len(parts)-1 && (len(parts) == 1 || trace.Markers == mask.Marker(mask.PrivateKey)) {
				parts = append(parts, trace.Digest)
			}
		}
		if len(parts) > 1 {
			sites[i] = Site{Line: at.StartLine, Keys: []string{digest.JSON(parts)}}
		}
	}
	return nil
}
