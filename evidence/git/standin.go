package git

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const (
	standInOpening = "qa-orch stand-in\n"
	lfsOpening     = "version https://git-lfs.github.com/spec/v1\n"
	// pointerFormat is what Git LFS commits, so an untouched LFS file does not seem changed.
	pointerFormat = lfsOpening + "oid sha256:%s\nsize %d\n"
	// mostTraces keeps a stand-in small enough to be read whole. A file with so many has long since failed its review.
	mostTraces = 10_000
)

// StandIn is what a snapshot stores for content that it must not or need not hold, or that is too large to read.
// It changes whenever the content does.
type StandIn struct {
	Size int64
	// Withheld content is secret.
	Withheld bool
	Binary   bool
	// ID is the content's blob id, or its SHA-256 where git did not read it.
	ID     string
	Traces []Trace
}

// Trace is what is kept of a line that holds a secret or a conflict marker.
type Trace struct {
	Line int
	// Markers has none of the line's own text.
	Markers string
	Digest  string
}

func (s StandIn) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, standInOpening+"size %d\nwithheld %t\nid %s\n", s.Size, s.Withheld, s.ID)
	for _, trace := range s.Traces[:min(len(s.Traces), mostTraces)] {
		fmt.Fprintf(&text, "line %d %s %s\n", trace.Line, trace.Digest, trace.Markers)
	}
	if s.Binary {
		text.WriteByte(0)
	}
	return text.String()
}

// The pattern is strict, so that no file can hide its text by posing as a stand-in.
var standInPattern = lazy.Regexp(`^` + standInOpening + `size (\d+)\nwithheld (true|false)\nid ([0-9a-f]{40}|[0-9a-f]{64})\n` +
	`((?:line \d+ [0-9a-f]+(?: <{7}| >{7}| \[masked:[a-z-]+\])+\n)*)(\x00?)$`)

// StandIn reads a snapshot's blob that only stands for a file.
func (b Blob) StandIn() (StandIn, bool) {
	if !strings.HasPrefix(b.Text, standInOpening) {
		return StandIn{}, false
	}
	parts := standInPattern().FindStringSubmatch(b.Text)
	if parts == nil {
		return StandIn{}, false
	}
	s := StandIn{Withheld: parts[2] == "true", ID: parts[3], Binary: parts[5] != ""}
	s.Size, _ = strconv.ParseInt(parts[1], 10, 64)
	for line := range strings.Lines(parts[4]) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		number, _ := strconv.Atoi(fields[1])
		s.Traces = append(s.Traces, Trace{number, fields[3], fields[2]})
	}
	return s, true
}

// Filtered says whether the blob is an LFS pointer or git-crypt's ciphertext, and not the file itself.
func (b Blob) Filtered() bool {
	if !strings.HasPrefix(b.Text, lfsOpening) {
		return strings.HasPrefix(b.Text, "\x00GITCRYPT\x00")
	}
	var id string
	var size int64
	_, err := fmt.Sscanf(b.Text, pointerFormat, &id, &size)
	return err == nil && IsID(id) && b.Text == fmt.Sprintf(pointerFormat, id, size)
}

// standInFor reads content to its end. screen, if not nil, finds its traces.
func standInFor(content io.Reader, screen func(io.Reader) ([]Trace, error)) (s StandIn, err error) {
	hash := sha256.New()
	counted := &io.LimitedReader{R: io.TeeReader(content, hash), N: 1 << 62}
	start, err := io.ReadAll(io.LimitReader(counted, sniffSize))
	if err == nil && screen != nil {
		s.Traces, err = screen(io.MultiReader(strings.NewReader(string(start)), counted))
	}
	if err == nil {
		_, err = io.Copy(io.Discard, counted)
	}
	s.Size, s.Binary, s.ID = 1<<62-counted.N, Blob{Text: string(start)}.Binary(), fmt.Sprintf("%x", hash.Sum(nil))
	return s, err
}
