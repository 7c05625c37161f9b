package testreport

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/cespare/xxhash/v2"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// The limits of one Load.
const (
	maxBytes = 1 << 30
	maxCases = 2_000_000
)

// ErrNoReport matches the error for paths that lead to no file at all.
var ErrNoReport = errors.New("no test report")

var (
	errTooLarge     = fault.Errorf("the reports unpack to more than the limit of 1 GiB; import fewer at once, or leave out captured output")
	errTooManyCases = fault.Errorf("the reports hold more than the limit of 2,000,000 cases; split them over several cycles")
)

// Sources names what to read.
type Sources struct {
	// Paths are files, folders, globs and zips. "-" is Stdin.
	Paths []string
	// Dir is the folder that relative paths start from. The default is the current one.
	Dir   string
	Stdin io.Reader
	// Claim, if set, sees each file first, and says whether it has read it as a kind of its own.
	Claim func(*bufio.Reader) (bool, error)
	// Since, if set, leaves out the files that were last written before it.
	Since time.Time
}

// Batch is what the sources held. Results that several files hold count once.
type Batch struct {
	Reports    []*Report
	Unreadable []Unreadable
}

// Unreadable is a file that is missing, empty, truncated or of no known format.
type Unreadable struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

type loader struct {
	Sources
	ctx    context.Context
	parser *parser
	raw    *bufio.Reader
	batch  Batch
	seen   map[string]bool
	// files counts what was read or refused, and bytesLeft what may still be read.
	files     int
	bytesLeft int64
}

// Load reads the sources. A bad file is listed and costs the others nothing.
// It fails only past a limit, or where the paths lead to no file at all.
func Load(ctx context.Context, sources Sources) (*Batch, error) {
	l := loader{
		Sources: sources, ctx: ctx, parser: newParser(), raw: bufio.NewReaderSize(nil, bufferSize),
		seen: map[string]bool{}, bytesLeft: maxBytes,
	}
	for _, name := range sources.Paths {
		before := l.files
		if err := l.loadPath(name); err != nil {
			return nil, err
		}
		if l.files == before {
			l.batch.Unreadable = append(l.batch.Unreadable, Unreadable{name, "no test report is there; check the path"})
		}
	}
	if l.files == 0 {
		return nil, fault.Errorf("%w at %s; give a report file, a folder or zip of them, or - for standard input",
			ErrNoReport, strings.Join(sources.Paths, ", "))
	}
	l.batch.Reports = withoutCopies(withoutEarlierAttempts(l.batch.Reports))
	return &l.batch, nil
}

func (l *loader) loadPath(name string) error {
	if name == "-" && l.Stdin != nil {
		return l.loadStdin()
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.Dir, name)
	}
	matches := []string{name}
	if _, err := os.Stat(name); err != nil {
		matches, _ = doublestar.FilepathGlob(name, doublestar.WithNoFollow()) // A bad pattern matches nothing.
		slices.Sort(matches)
	}
	for _, match := range matches {
		info, err := os.Stat(match)
		switch {
		case err != nil:
			err = l.refuse(match, err, true)
		case info.IsDir():
			err = l.loadFolder(match)
		case info.Mode().IsRegular() || l.Stdin != nil: // Who has no stdin to give cannot wait on a pipe either.
			err = l.loadFile(match, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadFolder(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(folder, name)
		switch {
		case err != nil:
			return l.refuse(full, err, true)
		case isClutter(name) && entry.IsDir():
			return fs.SkipDir
		case isClutter(name) || entry.IsDir():
			return nil
		}
		if info, err := os.Stat(full); err == nil && !info.Mode().IsRegular() {
			return nil
		}
		return l.loadFile(full, false)
	})
}

// isClutter says whether a path in a folder or zip is hidden, a dependency's, or a trace of Playwright's.
func isClutter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && part != "." && part != ".." || part == "__MACOSX" || part == "node_modules" || part == "trace.zip"
	})
}

// loadFile reads a file that the user named, or that was found in a folder.
func (l *loader) loadFile(name string, named bool) error {
	file, err := os.Open(name)
	if err != nil {
		return l.refuse(name, err, named)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return l.refuse(name, err, named)
	}
	if info.ModTime().Before(l.Since) {
		return nil
	}
	var magic [len(zipMagic)]byte
	if n, _ := file.ReadAt(magic[:], 0); string(magic[:n]) == zipMagic {
		return l.loadZip(name, file, info.Size(), named)
	}
	if info.Size() > l.bytesLeft && (named || hasReportExtension(name)) {
		return errTooLarge
	}
	return l.loadStream(name, file, named)
}

const zipMagic = "PK\x03\x04"

// loadStdin saves a zip to a file first, since its index is at its end.
func (l *loader) loadStdin() error {
	const name = "standard input"
	stdin := bufio.NewReader(l.Stdin)
	if magic, _ := stdin.Peek(len(zipMagic)); string(magic) != zipMagic {
		return l.loadStream(name, stdin, true)
	}
	file, err := os.CreateTemp("", "qa-orch-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := io.Copy(file, io.LimitReader(stdin, maxBytes+1))
	if err != nil {
		return err
	} else if size > maxBytes {
		return errTooLarge
	}
	return l.loadZip(name, file, size, true)
}

func (l *loader) loadZip(name string, file io.ReaderAt, size int64, named bool) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return l.refuse(name, errors.New("the zip is truncated or damaged; download it again"), named || path.Ext(name) == ".zip")
	}
	if !named && path.Ext(name) != ".zip" {
		return nil // Such as a jar.
	}
	entries := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.FileInfo().IsDir() || isClutter(f.Name) })
	left := uint64(l.bytesLeft)
	for _, entry := range entries {
		if entry.UncompressedSize64 > left {
			return errTooLarge
		}
		left -= entry.UncompressedSize64 // archive/zip refuses an entry that outgrows its declared size.
	}
	for _, entry := range entries {
		content, err := entry.Open()
		if err != nil {
			err = l.refuse(name+"!"+entry.Name, err, false)
		} else {
			err = errors.Join(l.loadStream(name+"!"+entry.Name, content, false), content.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadStream(name string, stream io.Reader, named bool) error {
	meter := meteredReader{stream, l, xxhash.New()}
	l.raw.Reset(meter)
	l.parser.in.Reset(plaintext.Reader(l.raw))
	if l.Claim != nil {
		if claimed, err := l.Claim(l.parser.in); err != nil {
			return l.refuse(name, err, true)
		} else if claimed {
			l.files++
			return nil
		}
	}
	report, err := l.parser.parse()
	if err != nil {
		return l.refuse(name, err, named || l.parser.report.Format != "")
	}
	l.files++
	report.Digest, report.path = hex.EncodeToString(meter.hash.Sum(nil)), filepath.ToSlash(name)
	if report.finalAttempt() == "" { // An earlier attempt must not stand in for the last one.
		if l.seen[report.Digest] {
			return nil
		}
		l.seen[report.Digest] = true
	}
	l.batch.add(name, report)
	return nil
}

func (b *Batch) add(name string, report *Report) {
	if b.Reports = append(b.Reports, report); report.Truncated != "" {
		b.Unreadable = append(b.Unreadable, Unreadable{name, report.Truncated})
	}
}

// refuse lists a file as unreadable, unless it only lay beside the reports. It returns the errors that end a Load.
func (l *loader) refuse(name string, err error, named bool) error {
	switch {
	case l.ctx.Err() != nil:
		return l.ctx.Err()
	case l.bytesLeft < 0:
		return errTooLarge
	case errors.Is(err, errTooManyCases):
		return err
	case !named && (errors.Is(err, errCompanion) || !hasReportExtension(name)):
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot %s it: %w", pathErr.Op, pathErr.Err)
	}
	l.files++
	l.batch.Unreadable = append(l.batch.Unreadable, Unreadable{name, err.Error()})
	return nil
}

func hasReportExtension(name string) bool {
	return slices.Contains([]string{".xml", ".json", ".jsonl", ".ndjson", ".trx", ".tap", ".zip"}, strings.ToLower(path.Ext(name)))
}

// meteredReader hashes what is read, and stops at the limit or when the caller gives up.
type meteredReader struct {
	stream io.Reader
	loader *loader
	hash   hash.Hash
}

func (m meteredReader) Read(buffer []byte) (int, error) {
	if err := m.loader.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.stream.Read(buffer)
	m.hash.Write(buffer[:n])
	if m.loader.bytesLeft -= int64(n); m.loader.bytesLeft < 0 {
		return 0, errTooLarge
	}
	return n, err
}
