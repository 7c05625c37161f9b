package verify

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/qa-orch/qa-orch/core/inspect"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// The kinds of file.
const (
	reviewKind  = "review"
	contextKind = "context"
	packetKind  = "packet"
)

// document is any of the three kinds of file, as the part of a review that it holds.
type document struct {
	review.Review
	kind   string
	slices []inspect.PackedSlice
	// contextAt is the context's JSON pointer.
	contextAt string
}

func read(path string) (*document, error) {
	data, err := plaintext.ReadFile(path, review.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	var keys map[string]json.RawMessage
	switch err := json.Unmarshal(data, &keys); {
	case keys["slices"] != nil:
		return readPacket(path, data)
	case keys["evidence_packet_sha256"] != nil:
		file := &document{kind: contextKind, Review: review.Review{SchemaVersion: review.SchemaVersion, Context: &evidence.Context{}}}
		if err := schema.DecodeWritten(data, file.Context); err != nil {
			return nil, fault.Errorf("%s: %w", path, err)
		}
		return file, nil
	case err == nil && keys["run_id"] == nil && keys["schema_version"] == nil:
		return nil, fault.Errorf("%s is not a review, a context or a packet; write one with "+
			"'qa-orch reviews show RUN --json' or 'qa-orch evidence pack --json'", path)
	}
	return readReview(path, data)
}

func readReview(path string, data []byte) (*document, error) {
	r, err := review.Parse(path, data)
	switch {
	case err != nil:
		return nil, err
	case r.Evidence == review.NoEvidence:
		return nil, fault.Errorf("%s is of a session with no evidence, so git can say nothing about it", path)
	case r.Context == nil || (r.Change == nil) != (r.Evidence == review.HostDeclared):
		return nil, fault.Errorf("%s: /evidence is %s, which does not fit its /change and /context; export the review again", path, r.Evidence)
	}
	return &document{kind: reviewKind, Review: *r, contextAt: "/context"}, nil
}

func readPacket(path string, data []byte) (*document, error) {
	var packed inspect.Packed
	if err := json.Unmarshal(data, &packed); packed.SchemaVersion > review.SchemaVersion {
		return nil, fault.Errorf("%s has format version %d, and this qa-orch reads up to %d; upgrade it", path, packed.SchemaVersion, review.SchemaVersion)
	} else if err != nil {
		return nil, fault.Errorf("%s is not a packet as 'qa-orch evidence pack --json' writes it: %w", path, err)
	}
	return &document{
		kind: packetKind, slices: packed.Slices, contextAt: "/context",
		Review: review.Review{SchemaVersion: packed.SchemaVersion, Evidence: review.GitVerified, Change: &packed.Change, Context: &packed.Context},
	}, nil
}

func (d *document) pin() evidence.Pin {
	if d.Change != nil {
		return d.Change.Pin
	}
	return evidence.Pin{Repository: d.Context.Repository, BaseSHA: d.Context.BaseSHA, HeadSHA: d.Context.HeadSHA}
}

// recognise tells who made a bare context, which says neither that nor whether its change was narrowed.
// It was pinned here if any of its diff digests is one that pinning gives, as a host computes them otherwise.
func (d *document) recognise(ctx context.Context, commits *evidence.Range) error {
	change, err := commits.Diff(ctx, nil)
	if err != nil {
		return err
	}
	digests := map[string]bool{change.DiffSHA256: true}
	for _, record := range change.Context(nil, nil).Registry {
		digests[record.SHA256] = true
	}
	d.Evidence = review.HostDeclared
	if digests[d.Context.DiffSHA256] || slices.ContainsFunc(d.Context.Registry, func(r evidence.Record) bool { return digests[r.SHA256] }) {
		d.Evidence = review.GitVerified
		if change.DiffSHA256 != d.Context.DiffSHA256 && len(d.Context.ChangedFiles) < len(change.Files) {
			commits.Paths = d.Context.ChangedFiles
		}
	}
	return nil
}
