// Package inspect shows what a review would see of a change or a repository, and stores nothing.
package inspect

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/pack"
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
func Pack(ctx context.Context, from material.Gatherer, request material.ChangeRequest, profile string, sliceBytes int) (*Packed, error) {
	if sliceBytes < 1 {
		return nil, fault.Errorf("--slice-bytes is %d; give a number above 0", sliceBytes)
	}
	m, err := from.Gather(ctx, material.Request{Change: &request, SliceBytes: sliceBytes})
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
func Discover(ctx context.Context, from material.Sources, selection evidence.Selection) (*Discovered, error) {
	change, _, err := from.Pin(ctx, selection)
	if err != nil {
		return nil, err
	}
	plan, err := pack.Build(ctx, change, pack.Options{Paged: true})
	if err != nil {
		return nil, err
	}
	return &Discovered{change.Pin, plan.Neighbors}, nil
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
