package inspect

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// Chunked is a file in chunks.
type Chunked struct {
	Path     string `json:"path"`
	Language string `json:"language,omitempty"`
	SHA256   string `json:"sha256"`
	// Unparsed says why the chunks are line windows.
	Unparsed syntax.Reason `json:"line_windows,omitempty"`
	// Masked says that the chunks' text hides a secret. The digests are still those of the file's bytes.
	Masked bool           `json:"masked,omitempty"`
	Chunks []syntax.Chunk `json:"chunks"`
}

// ChunkFile splits the file at path, which starts at folder unless it is absolute.
func ChunkFile(folder, path string, maxLines int) (*Chunked, error) {
	if maxLines < 1 {
		return nil, fault.Errorf("a chunk cannot have %d lines; give a number above 0", maxLines)
	}
	if filepath.IsAbs(path) {
		folder = ""
	}
	text, err := readExact(filepath.Join(folder, path))
	if err != nil {
		return nil, err
	}
	path = filepath.ToSlash(path)
	masked := secret.MaskFile(path, text)
	chunked := &Chunked{Path: path, Language: language.Of(path), SHA256: digest.Bytes(text), Masked: masked != text}
	chunked.Chunks, chunked.Unparsed = syntax.Chunks(path, text, maxLines)
	lines := syntax.NewLines(masked)
	for i := range chunked.Chunks {
		chunk := &chunked.Chunks[i]
		chunk.Text = lines.Text(chunk.Span)
		for j, symbol := range chunk.Symbols {
			chunk.Symbols[j] = secret.Mask(symbol)
		}
	}
	return chunked, nil
}

// readExact reads a source file as it is. Decoding it would break the promise that its chunks are its bytes.
func readExact(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fault.Errorf("%w; name a file on disk", err)
	}
	if evidence.IsCredential(filepath.ToSlash(path)) || evidence.IsCredential(filepath.ToSlash(target)) {
		return "", fault.Errorf("%s is a credential file, whose text is never served", path)
	}
	file, err := os.Open(target)
	if err != nil {
		return "", fault.Errorf("%w; check the path", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, git.MaxBlobSize+1))
	switch text := string(data); {
	case err != nil:
		return "", fault.Errorf("%w; name a file", err)
	case len(text) > git.MaxBlobSize:
		return "", fault.Errorf("%s is larger than the limit of %d MiB; give a smaller file", path, git.MaxBlobSize>>20)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", fault.Errorf("%s is not UTF-8 text: it is binary, or in another encoding such as UTF-16 or Windows-1252; save it as UTF-8", path)
	default:
		return text, nil
	}
}
