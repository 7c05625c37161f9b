// Package input reads the files that users hand in, and marks the errors that are theirs to fix.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBad matches, through errors.Is, every error that the caller can fix by changing the input.
var ErrBad = errors.New("bad input")

type badInput struct{ error }

func (e badInput) Unwrap() error        { return e.error }
func (e badInput) Is(target error) bool { return target == ErrBad }

// Errorf is fmt.Errorf for bad input. The message should name the cause and the fix.
func Errorf(format string, args ...any) error {
	return badInput{fmt.Errorf(format, args...)}
}

// Text presents r as UTF-8 with no byte order mark. UTF-16 is known by its mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns all of r as Text, and refuses more than limit bytes. Errors speak of name.
func Read(r io.Reader, name string, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(Text(r), limit+1))
	if err != nil {
		return nil, Errorf("cannot read %s: %w", name, err)
	}
	if int64(len(text)) > limit {
		return nil, tooLarge(name, limit)
	}
	return text, nil
}

func tooLarge(name string, limit int64) error {
	return Errorf("%s is larger than the limit of %d bytes; give a smaller file", name, limit)
}

// ReadFile is Read for the file at path.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Errorf("%w; check the path", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	return Read(file, path, limit)
}

// Clip cuts text from outside to at most limit bytes and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
