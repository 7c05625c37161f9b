package core

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/language"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Packed is every packet of a change for one profile, with the context that binds them to git.
type Packed struct {
	SchemaVersion int              `json:"schema_version"`
	Change        review.Change    `json:"change"`
	Context       evidence.Context `json:"context"`
	Profile       string           `json:"profile,omitempty"`
	// NothingToReview says why there are no slices.
	NothingToReview string        `json:"nothing_to_review,omitempty"`
	Slices          []PackedSlice `json:"slices"`
}

// PackedSlice is one packet.
type PackedSlice struct {
	Paths []string           `json:"paths"`
	Hunks []report.HunkRange `json:"hunk_indexes,omitempty"`
	Bytes int                `json:"bytes"`
	*pack.Packet
}

// Pack returns the packets that a review of the change would show to a profile, or to all where it is empty.
func (s *Service) Pack(ctx context.Context, request ChangeRequest, profile string, sliceBytes int) (*Packed, error) {
	m, err := s.Prepare(ctx, StartRequest{Change: &request, SliceBytes: sliceBytes})
	if err != nil {
		return nil, err
	}
	if profile != "" && !slices.Contains(m.Terms.Profiles, profile) {
		return nil, fault.Errorf("there is no profile %.80q; the nearest is %s", profile, fault.Nearest(profile, m.Terms.Profiles, 1)[0])
	}
	change, changeErr := m.Change(ctx)
	plan, planErr := m.Plan(ctx)
	if err := cmp.Or(changeErr, planErr); err != nil {
		return nil, err
	}
	packed := &Packed{
		SchemaVersion: review.SchemaVersion, Change: review.Change{Pin: change.Pin, Files: change.Files},
		Context: *m.Context, Profile: profile, NothingToReview: m.NothingToReview(), Slices: []PackedSlice{},
	}
	var refs []string
	for _, slice := range plan.Slices {
		packet := slice.Packet(pack.View{Profile: profile})
		packed.Slices = append(packed.Slices, PackedSlice{slice.Paths, report.Ranges(slice.Hunks), len(packet.Text()), packet})
		for _, section := range packet.Sections {
			refs = append(refs, section.Refs...)
		}
	}
	return packed, registerSources(ctx, change, &packed.Context, refs)
}

// registerSources adds a record to the context for each of the refs that names lines of the head.
func registerSources(ctx context.Context, change *evidence.Change, c *evidence.Context, refs []string) error {
	var locations []report.Location
	var paths []string
	for _, ref := range slices.Compact(slices.Sorted(slices.Values(refs))) {
		if location, isSource := evidence.ParseSourceRef(ref); isSource {
			locations, paths = append(locations, location), append(paths, location.Path)
		}
	}
	sources, err := change.ReadMany(ctx, report.Head, slices.Compact(paths))
	for _, location := range locations {
		if source := sources[location.Path]; source != nil {
			record := source.Record(location.StartLine, location.LastLine())
			c.Registry, c.EvidenceRefs = append(c.Registry, record), append(c.EvidenceRefs, record.Ref)
		}
	}
	return err
}

// Discovered is a change's neighbours.
type Discovered struct {
	Change evidence.Pin `json:"change"`
	neighbors.Set
}

// Discover finds the neighbours among which the change's packets choose.
func (s *Service) Discover(ctx context.Context, selection evidence.Selection) (*Discovered, error) {
	change, _, err := s.Pin(ctx, selection)
	if err != nil {
		return nil, err
	}
	plan, err := pack.Build(ctx, change, pack.Options{Paged: true})
	if err != nil {
		return nil, err
	}
	return &Discovered{change.Pin, plan.Neighbors}, nil
}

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
	masked := secret.Mask(text)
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

// BuildContext makes the context of a host_declared review from the JSON of a pack.Declaration.
func BuildContext(r io.Reader, name string) (evidence.Context, error) {
	var declaration pack.Declaration
	data, err := plaintext.Read(r, name, git.MaxDiffBytes)
	if err == nil {
		err = schema.Decode(data, &declaration)
	}
	if err != nil {
		return evidence.Context{}, err
	}
	return declaration.Context()
}
