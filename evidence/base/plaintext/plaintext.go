// Package plaintext turns the bytes that users hand in into text, and has what package strings lacks.
package plaintext

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Reader presents r as UTF-8 with no byte order mark. UTF-16 is known by its mark.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode makes UTF-8 of any bytes. It honours a byte order mark, guesses no charset, and replaces what is ill-formed.
func Decode(data string) string {
	text, _, _ := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), runes.ReplaceIllFormed()), data) // Neither fails.
	return text
}

// Read returns all of r as UTF-8, and refuses more than limit bytes. Errors speak of name.
func Read(r io.Reader, name string, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(Reader(r), limit+1))
	if err != nil {
		return nil, fault.Errorf("cannot read %s: %w", name, err)
	}
	if int64(len(text)) > limit {
		return nil, tooLarge(name, limit)
	}
	return text, nil
}

func tooLarge(name string, limit int64) error {
	return fault.Errorf("%s is larger than the limit of %d bytes; give a smaller file", name, limit)
}

// ReadFile is Read for the file at path.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Errorf("%w; check the path", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	return Read(file, path, limit)
}
