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
	// omissionBytes is kept back in every packet, so that it can at least say that it left something out.
	omissionBytes = 120
	// maxOmissionBytes is the most that a packet spends on naming its omissions.
	maxOmissionBytes = 1200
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
	// unfolded are the neighbours that are shown within the diff, and apart the others.
	unfolded []piece
	apart    []neighbors.Neighbor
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
	f := filling{Packet: newPacket(s.plan), slice: s, left: s.budget - s.sharedBytes() - sizeOf(s.pieces)}
	f.add(s.plan.opening)
	diffAt := len(f.Sections)
	f.hold(s.pieces)
	f.addExtras(s.extras())
	f.addIntent()
	f.addGuidelines()
	f.addWithheld()
	f.declareGaps()
	ranked, tests := f.rankNeighbors()
	auditBytes := f.auditBytes()
	reserve := min(maxOmissionBytes, (f.left-auditBytes)/4)
	f.choose(ranked, reserve+auditBytes)
	var local []int
	if view.LocalNumbers {
		local = s.Hunks
	}
	f.Sections = slices.Insert(f.Sections, diffAt, join(unfold(s.pieces, f.unfolded), local)...)
	f.Common = len(f.Sections)

	if view.Profile == "" || view.Profile == testAnalyzer {
		f.addAudit(view.Profile == testAnalyzer, auditBytes)
	}
	if view.Profile == testAnalyzer {
		f.choose(tests, reserve)
	}
	f.addNeighbors()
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

// auditBytes is the room that is kept for the audit.
func (f *filling) auditBytes() int {
	if !slices.ContainsFunc(f.slice.Paths, func(path string) bool { return len(f.plan.files[path].signals) > 0 }) {
		return 0
	}
	return min(f.left/3, maxAuditBytes*(f.slice.budget/f.plan.options.SliceBytes))
}

// addAudit lists the weak spots of the slice's test files on the lines that it shows, and with all, the others after them.
func (f *filling) addAudit(all bool, limit int) {
	var shown, others []string
	for i, path := range f.slice.Paths {
		l := f.slice.plan.files[path]
		beginsHere := i > 0 || f.slice.pieces[0].bond < sameFile
		held := f.lines[version{report.Head, path}]
		for _, signal := range l.signals {
			if line := (syntax.Span{Start: signal.Line, End: signal.Line}); held.Has(line) {
				shown = append(shown, describeSignal(signal))
			} else if all && beginsHere && !l.Shown.Has(line) {
				others = append(others, describeSignal(signal)+" (outside the change)")
			}
		}
	}
	lines := slices.Concat(shown, others)
	if listed := f.list(Note, "test audit (leads, not findings)", lines, limit); listed < len(lines) {
		f.omit("", fmt.Sprintf("%d more leads of the test audit", len(lines)-listed), noRoom)
	}
}

func describeSignal(signal weaktests.Lead) string {
	return oneLine(fmt.Sprintf("%s:%d %s: %s", signal.Path, signal.Line, signal.RuleID, signal.Message))
}

// declareGaps declares what is missing from the slice's own files.
func (f *filling) declareGaps() {
	for _, path := range f.slice.Paths {
		if !f.slice.holdsAll(path) {
			f.omit(path, "the rest of diff:"+path, "reviewed in another slice")
		}
	}
}

// addOmissions names what was left out. What a look-up would show takes only its ref.
func (f *filling) addOmissions() {
	refBytes := 140
	if f.plan.options.Lean {
		refBytes = 0
	}
	var lines []string
	refs, hasMore := "", false
	rangesFirst := func(a, b Omission) int {
		return cmp.Compare(strings.Count(b.Lookup, ":"), strings.Count(a.Lookup, ":"))
	}
	for _, omission := range slices.SortedStableFunc(slices.Values(f.Omissions), rangesFirst) {
		switch ref := " " + oneLine(omission.Lookup); {
		case omission.Lookup == "":
			lines = append(lines, oneLine(omission.What)+": "+omission.Reason)
		case strings.Contains(refs+" ", ref+" "):
		case len(refs)+len(ref) <= refBytes:
			refs += ref
		default:
			hasMore = true
		}
	}
	if refs != "" {
		lines = append(lines, "to look up:"+refs)
	}
	// A count of the rest would change with edits in other slices, and cost this one its checkpoint.
	if f.list(Omitted, "left out", lines, min(f.left, maxOmissionBytes)) < len(lines) || hasMore {
		f.add([]piece{{kind: Omitted, header: header("more is left out")}})
	}
}
