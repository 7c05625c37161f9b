package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Delta is one changed path. Old is zero for an added file, and New for a deleted one.
type Delta struct{ Old, New Entry }

// Path is the file's name after the change, or for a deleted file before it.
func (d Delta) Path() string {
	if d.New.Path == "" {
		return d.Old.Path
	}
	return d.New.Path
}

// TypeChanged says whether a file, a link or a submodule became one of the others.
func (d Delta) TypeChanged() bool {
	return d.Old.Mode != "" && d.New.Mode != "" && d.Old.Mode[:2] != d.New.Mode[:2]
}

// RawHunk is one run of changed lines with its context, as git wrote it: not yet numbered or masked.
type RawHunk struct {
	OldStart, OldCount, NewStart, NewCount int
	// Body is git's own text, with its line prefixes and its notes of a missing final newline.
	Body string
}

// Patch reads the hunks of a diff, one delta after another.
type Patch struct {
	stdout *bufio.Reader
	// body is room for the hunk in hand.
	body []byte
}

// Diff compares two commits. read gets the changed paths while git is still working on their hunks,
// and takes those from patch by calling Next for each delta in order, as far as it needs them.
func (o *Objects) Diff(ctx context.Context, base, head string, read func(deltas []Delta, patch *Patch) error) error {
	return o.diff(ctx, read, "-M50%", "-l1000", base, head)
}

// DiffOnly is Diff for a few deltas that stand alone. read may get some others too.
func (o *Objects) DiffOnly(ctx context.Context, base, head string, only []Delta, read func(deltas []Delta, patch *Patch) error) error {
	args := []string{"--no-renames", base, head, "--"}
	for _, delta := range only {
		args = append(args, ":(literal)"+delta.Path())
	}
	return o.diff(ctx, read, args...)
}

// StandsAlone says whether git can be asked for the delta by its path: it is no rename, and its name is not escaped.
func (d Delta) StandsAlone() bool {
	return cmp.Or(d.Old.Path, d.New.Path) == d.Path() && !strings.Contains(d.Path(), `\`) && !mask.In(d.Path())
}

func (o *Objects) diff(ctx context.Context, read func(deltas []Delta, patch *Patch) error, args ...string) error {
	errEnough := errors.New("the rest of the diff is not needed")
	err := o.stream(ctx, nil, func(stdout *bufio.Reader) error {
		deltas, err := readDeltas(stdout)
		if err == nil {
			err = read(deltas, &Patch{stdout: stdout})
		}
		if err != nil {
			return err
		}
		if more, _ := stdout.Peek(1); len(more) > 0 {
			return errEnough
		}
		return nil
	}, append([]string{"diff-tree", "-r", "-z", "--raw", "--patch", "--no-abbrev", "--full-index", "-U3", "--inter-hunk-context=0",
		"--diff-algorithm=myers", "--indent-heuristic", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none"}, args...)...)
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// Deltas lists the paths that differ between two commits. It reads no blob, and so finds no renames.
func (o *Objects) Deltas(ctx context.Context, base, head string) ([]Delta, error) {
	return o.deltas(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", base, head)
}

func (r runner) deltas(ctx context.Context, args ...string) (deltas []Delta, err error) {
	err = r.stream(ctx, nil, func(stdout *bufio.Reader) (err error) {
		deltas, err = readDeltas(stdout)
		return err
	}, args...)
	return deltas, err
}

// readDeltas reads the --raw -z records, the only place where git gives names unquoted.
func readDeltas(stdout *bufio.Reader) ([]Delta, error) {
	var deltas []Delta
	for {
		if first, err := stdout.ReadByte(); errors.Is(err, io.EOF) || err == nil && first == 0 {
			return deltas, nil
		}
		record, err := readRecord(stdout)
		if err != nil {
			return nil, err
		}
		deltas = append(deltas, record...)
	}
}

// readRecord gives a delta for each parent.
func readRecord(stdout *bufio.Reader) (deltas []Delta, err error) {
	header, err := stdout.ReadString(0)
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(strings.TrimLeft(header, ":")) // The parents' modes and the new one, their ids, and a status.
	sides := len(fields) / 2
	if sides < 2 || len(fields)%2 == 0 || len(fields[0]) != 6 || len(fields[sides-1]) != 6 {
		return nil, fmt.Errorf("git diff-tree: unexpected record %.200q", header)
	}
	oldPath, err := stdout.ReadString(0)
	newPath := oldPath
	if err == nil && fields[2*sides][0] == 'R' {
		newPath, err = stdout.ReadString(0)
	}
	entry := func(path, mode, id string) Entry {
		if mode == "000000" {
			return Entry{}
		}
		return Entry{pathName(strings.TrimSuffix(path, "\x00")), mode, id}
	}
	for parent := range sides - 1 {
		deltas = append(deltas, Delta{entry(oldPath, fields[parent], fields[sides+parent]), entry(newPath, fields[sides-1], fields[2*sides-1])})
	}
	return deltas, err
}

// Next returns the hunks of the next delta.
func (p *Patch) Next(delta Delta) ([]RawHunk, error) {
	hunks, err := p.section()
	if err != nil || !delta.TypeChanged() {
		return hunks, err
	}
	added, err := p.section() // Git writes a change of type as a deletion and an addition.
	return append(hunks, added...), err
}

// DiffText compares two texts that git would not, since their blobs are opaque to it.
func DiffText(before, after string) ([]RawHunk, error) {
	patch := "diff --git \n" + string(diff.Diff("a", []byte(before), "b", []byte(after)))
	return (&Patch{stdout: bufio.NewReader(strings.NewReader(patch))}).section()
}

// section reads from one "diff --git" line to the next.
func (p *Patch) section() ([]RawHunk, error) {
	const opening = "diff --git "
	line, err := p.stdout.ReadString('\n')
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(line, opening) {
		return nil, errors.New("git diff-tree: a patch does not start where one should")
	}
	var hunks []RawHunk
	for {
		if next, _ := p.stdout.Peek(len(opening)); len(next) == 0 || string(next) == opening {
			return hunks, nil
		}
		if line, err = p.stdout.ReadString('\n'); err != nil {
			return nil, err
		}
		if strings.HasPrefix(line, "@@ ") {
			hunk, err := p.hunk(line)
			if err != nil {
				return nil, err
			}
			hunks = append(hunks, hunk)
		}
	}
}

// hunkHeader matches "@@ -12,3 +12 @@", in which a count of 1 is left out.
var hunkHeader = lazy.Regexp(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? `)

// hunk reads as many lines as its header counts, so that no content is taken for a header.
func (p *Patch) hunk(header string) (RawHunk, error) {
	parts := hunkHeader().FindStringSubmatch(header)
	if parts == nil {
		return RawHunk{}, errors.New("git diff-tree: a hunk's header is malformed")
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(cmp.Or(parts[i], "1")) // One that is too large counts lines that do not come.
		return n
	}
	hunk := RawHunk{OldStart: number(1), OldCount: number(2), NewStart: number(3), NewCount: number(4)}
	body := p.body[:0]
	for oldLeft, newLeft := hunk.OldCount, hunk.NewCount; ; {
		next, err := p.stdout.Peek(1)
		if oldLeft == 0 && newLeft == 0 && !bytes.Equal(next, []byte{'\\'}) {
			hunk.Body, p.body = string(body), body
			return hunk, nil
		}
		if err != nil {
			return hunk, err
		}
		switch op := next[0]; {
		case op == ' ' && oldLeft > 0 && newLeft > 0:
			oldLeft, newLeft = oldLeft-1, newLeft-1
		case op == '-' && oldLeft > 0:
			oldLeft--
		case op == '+' && newLeft > 0:
			newLeft--
		case op != '\\':
			return hunk, errors.New("git diff-tree: a hunk does not have the lines that its header counts")
		}
		if body, err = p.appendLine(body); err != nil {
			return hunk, err
		}
	}
}

func (p *Patch) appendLine(body []byte) ([]byte, error) {
	for {
		part, err := p.stdout.ReadSlice('\n')
		if body = append(body, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return body, err
		}
	}
}
