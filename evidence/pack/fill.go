package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// omissionBytes is kept back in every packet, so that it can at least count what it left out.
	omissionBytes = 120
	// maxOmissionBytes is the most that a packet spends on naming its omissions.
	maxOmissionBytes = 1200
	// minNeighborBytes lets a change of one line have its callers.
	minNeighborBytes = 3000
	maxAuditBytes    = 4000
	noRoom           = "no room"
	testAnalyzer     = "pr_test_analyzer"
)

// View says whom a packet is for.
type View struct {
	// Profile chooses among the optional text. Empty is for a reader who plays every profile.
	Profile string
	// LocalNumbers numbers the slice's hunks from 0, so that its text does not depend on other slices.
	LocalNumbers bool
}

// filling is a packet being filled.
type filling struct {
	*Packet
	slice *Slice
	left  int
}

// Packet returns the slice for one reader. Readers who need the same text share a packet, so it must not be changed.
func (s *Slice) Packet(view View) *Packet {
	const anyOther = "*"
	if view.Profile != "" && view.Profile != testAnalyzer {
		view.Profile = anyOther
	}
	write, _ := s.packets.LoadOrStore(view, sync.OnceValue(func() *Packet { return s.write(view) }))
	return write.(func() *Packet)()
}

// write puts first what all profiles share, and then what this one needs.
func (s *Slice) write(view View) *Packet {
	f := filling{newPacket(s.plan), s, s.budget - omissionBytes}
	extras := s.extras()
	f.left -= sizeOf(s.plan.opening) + sizeOf(s.pieces)
	for _, e := range extras {
		if !e.Optional {
			f.left -= sizeOf(e.pieces)
		}
	}
	f.add(s.plan.opening)
	var local []int
	if view.LocalNumbers {
		local = s.Hunks
	}
	f.hold(s.pieces)
	f.Sections = append(f.Sections, join(s.pieces, local)...)
	f.addExtras(extras)
	f.addWithheld()
	f.Common = len(f.Sections)

	if view.Profile == "" || view.Profile == testAnalyzer {
		f.addAudit()
	}
	f.declareGaps()
	f.addNeighbors(view.Profile)
	f.addOmissions()
	return f.Packet
}

func (f *filling) omit(of, what, reason string) {
	f.Omissions = append(f.Omissions, Omission{Of: of, What: what, Reason: reason})
}

// addExtras gives optional extras up to half of what is left.
func (f *filling) addExtras(extras []extra) {
	var pieces []piece
	floor := f.left / 2
	for _, e := range extras {
		switch size := sizeOf(e.pieces); {
		case !e.Optional:
			pieces = append(pieces, e.pieces...)
		case f.left-size >= floor:
			pieces, f.left = append(pieces, e.pieces...), f.left-size
		default:
			f.omit("", cmp.Or(e.Ref, e.Title), noRoom)
		}
	}
	f.add(pieces)
}

// addWithheld names the changed files whose text no reviewer gets.
func (f *filling) addWithheld() {
	var lines []string
	for _, file := range f.slice.withheld {
		line := fmt.Sprintf("%s (%s; %s)", oneLine(file.Path), file.Status, cmp.Or(file.Excluded, "unreadable: "+file.Unreadable))
		lines = append(lines, line)
	}
	listed := f.list(Note, "changed, but not shown", lines, f.left/3)
	for _, file := range f.slice.withheld[listed:] {
		f.omit("", "the name of "+file.Path+", which is changed but not shown", noRoom)
	}
}

// list adds as many of the lines as fit in limit, and returns how many did.
func (f *filling) list(kind Kind, title string, lines []string, limit int) int {
	pieces, count := f.plan.list(kind, title, lines, limit)
	f.add(pieces)
	f.left -= sizeOf(pieces)
	return count
}

func (p *Plan) list(kind Kind, title string, lines []string, limit int) ([]piece, int) {
	model := piece{kind: kind, header: header(title)}
	count := 0
	for size := model.size(); count < len(lines) && size+len(lines[count])+8 <= limit; count++ {
		size += len(lines[count]) + 8
	}
	for ; count > 0; count = count * 3 / 4 {
		if pieces := p.newWriter(model, 0).prose(strings.Join(lines[:count], "\n")); sizeOf(pieces) <= limit {
			return pieces, count
		}
	}
	return nil, 0
}

// addAudit lists the weak spots of the slice's test files, beginning with those on lines that it shows.
func (f *filling) addAudit() {
	var shown, others []string
	for i, path := range f.slice.Paths {
		l := f.slice.plan.files[path]
		beginsHere := i > 0 || f.slice.pieces[0].bond < sameFile
		held := f.lines[version{report.Head, path}]
		for _, signal := range l.signals {
			if line := (syntax.Span{Start: signal.Line, End: signal.Line}); held.Has(line) {
				shown = append(shown, describeSignal(signal))
			} else if beginsHere && !l.Shown.Has(line) {
				others = append(others, describeSignal(signal)+" (outside the change)")
			}
		}
	}
	lines := slices.Concat(shown, others)
	limit := min(f.left/3, maxAuditBytes*(f.slice.budget/f.slice.plan.options.SliceBytes))
	if listed := f.list(Note, "test audit (leads, not findings)", lines, limit); listed < len(lines) {
		f.omit("", fmt.Sprintf("%d more leads of the test audit", len(lines)-listed), noRoom)
	}
}

func describeSignal(signal weaktests.Lead) string {
	return oneLine(fmt.Sprintf("%s:%d %s: %s", signal.Path, signal.Line, signal.RuleID, signal.Message))
}

// declareGaps declares what is missing from the slice's own files.
func (f *filling) declareGaps() {
	held := map[string]int{}
	for _, p := range f.slice.pieces {
		held[p.path]++
	}
	for _, path := range f.slice.Paths {
		if held[path] < len(f.slice.plan.files[path].pieces) {
			f.omit(path, "the rest of diff:"+path, "reviewed in another slice")
		}
	}
}

// addNeighbors adds the best neighbours that fit. They may take half as much as the changed files do.
func (f *filling) addNeighbors(profile string) {
	var ranked []neighbors.Neighbor
	var limits []Omission
	inSlice := map[string]bool{}
	for _, path := range f.slice.Paths {
		l := f.slice.plan.files[path]
		ranked, limits, inSlice[path] = append(ranked, l.neighbors...), append(limits, l.omissions...), true
	}
	slices.SortStableFunc(ranked, func(a, b neighbors.Neighbor) int { return priority(b, profile) - priority(a, profile) })
	allowance := min(max(sizeOf(f.slice.pieces)/2, minNeighborBytes), f.left-min(maxOmissionBytes, f.left/4))
	declared := map[string]bool{}
	for _, n := range ranked {
		missing := f.lines[version{report.Head, n.Path}].Missing(n.Span)
		if len(missing) == 0 {
			continue
		}
		// Text from another slice's file would make a fix to that file change this slice too.
		reason := "changed, and reviewed in another slice"
		if f.slice.plan.files[n.Path] == nil || inSlice[n.Path] {
			reason = noRoom
			if size, fits := f.addNeighbor(n, missing, allowance); fits {
				allowance, f.left = allowance-size, f.left-size
				continue
			}
		}
		if what := describe(n) + " in " + n.Path; !declared[what] {
			declared[what] = true
			f.omit(n.Of, what, reason)
		}
	}
	f.Omissions = append(f.Omissions, limits...)
	for _, omission := range f.slice.plan.Neighbors.Omissions {
		if omission.Of != "" {
			break
		}
		f.Omissions = append(f.Omissions, omission)
	}
}

func (f *filling) addNeighbor(n neighbors.Neighbor, spans []syntax.Span, allowance int) (size int, fits bool) {
	lines := f.slice.plan.corpus.Lines(n.Path)
	var pieces []piece
	for _, span := range spans {
		text := lines.Text(span)
		if len(text) > allowance {
			return 0, false
		}
		if strings.TrimSpace(text) != "" {
			w := f.slice.plan.newWriter(piece{kind: Neighbor, header: header(sourceRef(report.Head, n.Path, span), describe(n)), path: n.Path}, span.End)
			w.source(lines, span)
			w.cut(0)
			pieces = append(pieces, w.pieces...)
		}
	}
	if size = sizeOf(pieces); size <= allowance {
		f.add(pieces)
	}
	return size, size <= allowance
}

// priority moves tests to the front for the Test Analyzer, and to the back for the other profiles.
func priority(n neighbors.Neighbor, profile string) int {
	switch {
	case n.Relation != neighbors.Test:
		return n.Score
	case profile == testAnalyzer:
		return n.Score + 100
	case profile == "":
		return n.Score + 10
	}
	return n.Score - 10
}

func describe(n neighbors.Neighbor) string {
	switch n.Relation {
	case neighbors.StaleUse:
		return "a use of the removed " + n.Symbol
	case neighbors.Caller:
		return "a use of " + n.Symbol
	case neighbors.Definition:
		return "the definition of " + n.Symbol
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}

func (f *filling) addOmissions() {
	lines := make([]string, len(f.Omissions))
	for i, omission := range f.Omissions {
		lines[i] = oneLine(omission.What) + ": " + omission.Reason
	}
	if listed := f.list(Omitted, "left out", lines, min(f.left, maxOmissionBytes)); listed < len(lines) {
		f.add([]piece{{kind: Omitted, header: header(fmt.Sprintf("left out, and not named here: %d", len(lines)-listed))}})
	}
}
