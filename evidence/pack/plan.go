// Package pack turns a change into packets: the text that reviewers are shown.
//
// A packet holds original bytes with line numbers, less the indentation that a neighbour's lines share.
// The diff and the requirements are mandatory.
// Enclosing functions and neighbours are optional, and whatever is left out is declared.
// The same change and options always give the same bytes, and a slice's bytes depend only
// on its own files and their neighbours.
package pack

import (
	"cmp"
	"context"
	_ "embed" // For the legend.
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/parallel"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// DefaultSliceBytes is about 30,000 tokens.
	DefaultSliceBytes = 120_000
	// MaxSectionBytes bounds every section, so that any page of 10,000 bytes has room for one.
	MaxSectionBytes = 8_000
)

// LegendText tells a reader how packets are written.
//
//go:embed legend.txt
var LegendText string

// Options say what goes into packets beside the change.
type Options struct {
	// SliceBytes bounds the text of each slice's packets. Zero means DefaultSliceBytes.
	SliceBytes int
	// Paged is for a reader who takes a packet a page at a time: mandatory text that
	// fits no slice then makes its slice larger, where it would otherwise be an error.
	Paged        bool
	Requirements []evidence.Requirement
	// Intent is the author's own account of the change, such as a pull request's title and text.
	Intent     string
	Guidelines Guidelines
	// Lean spends little on optional text, for a second review of what has changed since the first.
	Lean   bool
	Extras []Extra
	// Later gives optional extras that take time to work out. It is called once all else has been read and parsed.
	Later func() []Extra
}

// Extra is text that does not come from git, such as a rule, a signal or a test result.
// Extras that follow each other with the same title share a section.
type Extra struct {
	Title string
	Text  string
	// Ref is how a report cites the text, if it can.
	Ref string
	// Paths limits the text to the slices that hold one of these changed paths. Empty means all slices.
	Paths []string
	// Optional text is left out, and declared, where a slice has no room for it.
	Optional bool
	// Lines of Source, if there is one, follow the text, and can be quoted.
	Source *evidence.Source
	Lines  syntax.Span
}

// Plan is a change, cut into slices. It is safe for concurrent use.
type Plan struct {
	// Slices is empty where the change has nothing to review.
	Slices []*Slice
	// Whole is the entire change as one slice, whatever its size.
	Whole     *Slice
	Neighbors neighbors.Set

	options Options
	index   *names.Index
	background
	files map[string]*layout
	// opening is what every packet begins with: the legend and the requirements.
	opening []piece
	extras  []extra
	// pieceBytes is small enough for a slice to take several pieces.
	pieceBytes int
}

type extra struct {
	Extra
	pieces []piece
}

// Build plans the packets of a change.
func Build(ctx context.Context, change *evidence.Change, options Options) (*Plan, error) {
	if options.SliceBytes < 0 {
		return nil, fault.Errorf("a slice cannot hold %d bytes; give a number above 0", options.SliceBytes)
	}
	options.SliceBytes = cmp.Or(options.SliceBytes, DefaultSliceBytes)
	plan := &Plan{options: options, files: map[string]*layout{}, pieceBytes: min(MaxSectionBytes, options.SliceBytes/4)}
	room := plan.addSharedText()

	layouts, err := plan.read(ctx, change)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(runtime.GOMAXPROCS(0), layouts, func(_ int, l *layout) error {
		if ctx.Err() == nil {
			l.writeOnce(plan, room, change.Identity(l.File.Path))
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	plan.cut(change.Files, layouts, room)
	if err := plan.findNeighbors(ctx, change, layouts); err != nil {
		return nil, err
	}
	plan.clearHelpedTests(layouts)
	if options.Later != nil {
		for _, e := range options.Later() {
			plan.addExtra(e)
		}
	}
	if options.Paged {
		return plan, nil
	}
	for _, slice := range plan.Slices {
		if err := slice.checkSize(); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// addSharedText writes the text that is not the change's, and returns the room that a slice has for files.
// A quarter is kept back for neighbours and extras.
func (p *Plan) addSharedText() int {
	p.opening = []piece{{kind: Legend, body: LegendText}}
	for _, requirement := range p.options.Requirements {
		ref := requirement.Record().Ref
		w := p.newWriter(piece{kind: Requirement, header: header(ref, "not verified by git"), ref: ref}, 0)
		p.opening = append(p.opening, w.prose(secret.Mask(requirement.Text))...)
	}
	shared := sizeOf(p.opening) + omissionBytes
	for _, e := range p.options.Extras {
		if pieces := p.addExtra(e); !e.Optional && len(e.Paths) == 0 {
			shared += sizeOf(pieces)
		}
	}
	if p.options.Paged {
		shared = min(shared, p.options.SliceBytes/2)
	}
	return (p.options.SliceBytes - shared) * 3 / 4
}

func (p *Plan) addExtra(e Extra) []piece {
	pieces := p.newWriter(piece{kind: Note, header: header(e.Title), ref: e.Ref}, 0).prose(secret.Mask(e.Text))
	if s := e.Source; s != nil {
		title := header(sourceRef(s.Side, s.Path, e.Lines), "that place now")
		pieces = append(pieces, p.excerpt(Note, s.Side, s.Path, syntax.NewLines(s.Text), syntax.Spans{e.Lines}, title, "")...)
	}
	p.extras = append(p.extras, extra{e, pieces})
	return pieces
}

// read gets from git all that packing needs. A changed file is the index's own where it has one, so that it is parsed once.
func (p *Plan) read(ctx context.Context, change *evidence.Change) (layouts []*layout, err error) {
	var headPaths, basePaths []string
	families := map[string]bool{}
	for _, file := range change.Files {
		if !file.Reviewable() {
			continue
		}
		l := &layout{Subject: neighbors.Subject{File: file}, hunks: change.HunksOf(file.Path)}
		layouts, p.files[file.Path], families[language.For(file.Path).Family] = append(layouts, l), l, true
		if file.Hunks > 0 {
			headPaths, basePaths = append(headPaths, file.Path), append(basePaths, l.basePath())
		}
	}
	var heads, bases map[string]*names.File
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if p.index, err = names.Open(ctx, change, func(family string) bool { return families[family] }, names.PacketFiles); err == nil {
			heads, err = names.Versions(ctx, change, report.Head, slices.DeleteFunc(headPaths, func(path string) bool { return p.index.File(path) != nil }))
		}
		return err
	})
	group.Go(func() (err error) {
		p.background, err = readBackground(ctx, change, p.options.Guidelines)
		return err
	})
	group.Go(func() (err error) {
		bases, err = names.Versions(ctx, change, report.Base, basePaths)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, l := range layouts {
		if l.Head = cmp.Or(p.index.File(l.File.Path), heads[l.File.Path]); l.Head == nil {
			l.Head = names.NewFile(l.File.Path, "")
		}
		if l.Base = bases[l.basePath()]; l.Base == nil {
			l.Base = names.NewFile(l.basePath(), "")
		}
	}
	return layouts, nil
}

// clearHelpedTests takes back the audit's word on tests that assert through a helper in another file.
func (p *Plan) clearHelpedTests(layouts []*layout) {
	var signals []weaktests.Lead
	for _, l := range layouts {
		signals = append(signals, l.signals...)
	}
	helpers := weaktests.FindHelpers(signals, p.index.Files)
	for _, l := range layouts {
		l.signals = helpers.Clear(l.signals)
	}
}

func (p *Plan) findNeighbors(ctx context.Context, change *evidence.Change, layouts []*layout) (err error) {
	for _, slice := range p.Slices {
		slice.shareEffort()
	}
	for _, commit := range p.commits {
		for _, path := range commit.Paths {
			if l := p.files[path]; l != nil && len(l.Messages) < messageBytes {
				l.Messages += plaintext.Clip(commit.Prose(), messageBytes) + "\n"
			}
		}
	}
	subjects := lists.Map(layouts, func(l *layout) neighbors.Subject { return l.Subject })
	p.Neighbors, err = neighbors.Find(ctx, change, p.index, subjects)
	for _, n := range p.Neighbors.Neighbors {
		p.files[n.Of].neighbors = append(p.files[n.Of].neighbors, n)
	}
	for _, omission := range p.Neighbors.Omissions {
		if l := p.files[omission.Of]; l != nil {
			l.omissions = append(l.omissions, omission)
		}
	}
	return err
}
