package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	// MaxBlobSize is the size of the largest file that is read or compared.
	MaxBlobSize = 4 << 20
	// sniffSize is how much of a file git searches for a NUL before it calls the file text.
	sniffSize = 8000

	// PlainMode is the mode of a file that is not executable.
	PlainMode = "100644"
	// SubmoduleMode is the mode of an entry that names a commit of another repository.
	SubmoduleMode = "160000"
	// SymlinkMode is the mode of a symbolic link, whose blob is the link's text.
	SymlinkMode = "120000"

	alternatesVariable = "GIT_ALTERNATE_OBJECT_DIRECTORIES="
)

// Store says where on this machine a repository's objects lie.
type Store struct {
	// Format is sha1 or sha256.
	Format string   `json:"format"`
	Dirs   []string `json:"dirs"`
}

// EmptyTree is the id of the tree with no files, which every repository has.
func (s Store) EmptyTree() string {
	if s.Format == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

func alternates(dirs []string) string {
	return alternatesVariable + plaintext.Join(string(filepath.ListSeparator), dirs, quote)
}

// Objects reads a Store. It holds no process and is safe for concurrent use.
type Objects struct {
	runner
	store Store
}

// Open prepares to read the store through an empty repository that is kept under dir.
func (s Store) Open(dir string) (*Objects, error) {
	private := filepath.Join(dir, s.Format)
	if sizeOf(filepath.Join(private, "HEAD")) == 0 || sizeOf(filepath.Join(private, "config")) == 0 {
		made, err := s.newPrivate(dir)
		if err == nil {
			err = publish(made, private)
		}
		if err != nil {
			return nil, err
		}
	}
	return &Objects{privateRunner(private).with(alternates(s.Dirs)), s}, nil
}

// newPrivate makes an empty bare repository under dir, which spares a `git init` process.
func (s Store) newPrivate(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	private, err := os.MkdirTemp(dir, "new-")
	if err != nil {
		return "", err
	}
	config := fmt.Sprintf(`[core]
	repositoryFormatVersion = 1
	bare = true
	sharedRepository = 0600
	attributesFile = %s
	bigFileThreshold = %d
	safecrlf = false
[extensions]
	objectFormat = %s
[fastimport]
	unpackLimit = 0
`, nullDevice, MaxBlobSize, s.Format)
	return private, errors.Join(
		os.MkdirAll(filepath.Join(private, "objects", "pack"), 0o700),
		os.Mkdir(filepath.Join(private, "refs"), 0o700),
		os.WriteFile(filepath.Join(private, "HEAD"), []byte("ref: refs/heads/unborn\n"), 0o600),
		os.WriteFile(filepath.Join(private, "config"), []byte(config), 0o600))
}

// publish moves a finished folder into place. Where its equal is there already, it
// replaces only the files that are missing or cut short, as after a power cut.
func publish(made, target string) error {
	err := os.Rename(made, target)
	if _, statErr := os.Stat(target); err == nil || statErr != nil {
		return err
	}
	defer os.RemoveAll(made)
	return fs.WalkDir(os.DirFS(made), ".", func(name string, entry fs.DirEntry, err error) error {
		from, to := filepath.Join(made, name), filepath.Join(target, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		case sizeOf(from) != sizeOf(to):
			return os.Rename(from, to)
		}
		return nil
	})
}

// sizeOf is 0 for a missing file.
func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func privateRunner(private string) runner {
	return runner{private, environment()}.with("GIT_DIR="+private,
		"GIT_CONFIG_GLOBAL="+nullDevice, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "HOME="+private, "XDG_CONFIG_HOME=",
		"GLIBC_TUNABLES=glibc.malloc.hugetlb=1") // Page faults are a tenth of a large diff's time.
}

// Entry is a file in a commit. The zero Entry stands for no file.
type Entry struct{ Path, Mode, ID string }

// Tree lists a commit's files in git's order.
func (r runner) Tree(ctx context.Context, commit string) ([]Entry, error) {
	output, err := r.output(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	return lists.Map(records(output), func(record string) Entry {
		head, path, _ := strings.Cut(record, "\t")
		return Entry{pathName(path), head[:6], head[strings.LastIndexByte(head, ' ')+1:]}
	}), nil
}

// Parent is a commit's first parent, or the empty tree for a root.
func (o *Objects) Parent(ctx context.Context, commit string) (string, error) {
	return o.parent(ctx, o.store, commit)
}

// Blob is a file's content.
type Blob struct {
	Size int64
	// Text holds only the start of a blob that is larger than MaxBlobSize.
	Text string
	// Missing is set where a partial clone has not fetched the blob.
	Missing bool
}

// Opaque says whether git takes the blob for something other than text, and so gives no hunks of it.
func (b Blob) Opaque() bool {
	return strings.IndexByte(b.Text[:min(len(b.Text), sniffSize)], 0) >= 0
}

// UTF16 says whether the blob starts with that encoding's byte order mark.
func (b Blob) UTF16() bool {
	return strings.HasPrefix(b.Text, "\xff\xfe") || strings.HasPrefix(b.Text, "\xfe\xff")
}

// Binary says whether the blob has a NUL near its start that its encoding does not explain.
func (b Blob) Binary() bool { return b.Opaque() && !b.UTF16() }

// ErrMissing matches the errors of MissingBlob.
var ErrMissing = errors.New("nothing is downloaded for you")

// MissingBlob is the error for a file that is needed but has not been fetched.
func MissingBlob(path, commit string) error {
	return fault.Errorf("this clone lacks the content of %s, and %w; in a partial clone, `git show %.12s:%s` fetches it", path, ErrMissing, commit, path)
}

// Sizes gives the size of each blob without reading it. It is 0 for an empty id or a missing blob.
func (o *Objects) Sizes(ctx context.Context, ids []string) (sizes []int64, err error) {
	output, err := o.feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--buffer", "--batch-check=%(objectsize)")
	for line := range strings.Lines(output) {
		size, _ := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
		sizes = append(sizes, size)
	}
	return sizes, err
}

// Blobs reads blobs in one git process, and visits each with its index in ids.
func (r runner) Blobs(ctx context.Context, ids []string, visit func(int, Blob) error) error {
	return r.Streams(ctx, ids, func(i int, size int64, content io.Reader) error {
		blob, err := readBlob(size, content)
		if err != nil {
			return err
		}
		return visit(i, blob)
	})
}

// Streams is Blobs for content of any size. content is nil for a missing blob.
func (r runner) Streams(ctx context.Context, ids []string, visit func(int, int64, io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	return r.stream(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), func(stdout *bufio.Reader) error {
		for i := range ids {
			if err := nextBlob(stdout, func(size int64, content io.Reader) error { return visit(i, size, content) }); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--buffer", "--batch=%(objectsize)")
}

func nextBlob(stdout *bufio.Reader, visit func(int64, io.Reader) error) error {
	header, err := stdout.ReadString('\n')
	if err != nil {
		return err
	} else if strings.HasSuffix(header, " missing\n") {
		return visit(0, nil)
	}
	size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
	if err != nil {
		return fmt.Errorf("git cat-file: unexpected line %q", header)
	}
	content := &io.LimitedReader{R: stdout, N: size}
	if err := visit(size, content); err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, stdout, content.N+1)
	return err
}

func readBlob(size int64, content io.Reader) (Blob, error) {
	if content == nil {
		return Blob{Missing: true}, nil
	}
	kept := size
	if size > MaxBlobSize {
		kept = sniffSize
	}
	text := make([]byte, kept)
	_, err := io.ReadFull(content, text)
	return Blob{Size: size, Text: unsafe.String(unsafe.SliceData(text), len(text))}, err // Nothing else holds text.
}
