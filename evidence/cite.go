package evidence

import (
	"context"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Cite returns the record of one of the LookupForms, under the ref as given. A source ref may end in :10-40 or :10.
func (c *Change) Cite(ctx context.Context, ref string) (record Record, err error) {
	switch scheme, rest, _ := strings.Cut(ref, ":"); scheme {
	case "diff":
		record, err = c.citeDiff(rest)
	case "head", "base":
		record, err = c.citeSource(ctx, report.Side(scheme), rest)
	case "search", "def", "uses", "outline", "files", "log":
		record, err = c.citeLookup(ctx, scheme, rest)
	default:
		err = fault.Errorf("%.200q is not an evidence ref; write %s, or req:LOCATOR, test:ID or signal:ID", ref, LookupForms)
	}
	record.Ref = ref
	return record, err
}

func (c *Change) citeDiff(path string) (Record, error) {
	i, found := c.index(report.Head, path)
	if !found {
		return Record{}, c.notChanged(path)
	} else if isSecret(c.Files[i].Excluded) {
		return Record{}, notServed(path, c.Files[i].Excluded)
	}
	return c.diffRecord(i), nil
}

func (c *Change) notChanged(path string) error {
	if whole, _, _, hasRange := splitRange(path); hasRange {
		if _, found := c.File(whole); found {
			return fault.Errorf("a diff ref takes no lines; cite diff:%s, or head:%s", whole, path)
		}
	}
	if len(c.Files) == 0 {
		return fault.Errorf("the change is empty, so there is no diff to cite")
	}
	paths := lists.Map(c.Files, func(file File) string { return file.Path })
	return fault.Errorf("%.200q is not a changed path; the nearest is %s, and other files are cited as head:PATH", path, nearestPath(path, paths))
}

func (c *Change) diffRecord(i int) Record {
	parts := []string{describe(c.deltas[i])}
	for _, hunk := range c.hunksAt(i) {
		parts = append(parts, hunk.SHA256)
	}
	file := c.Files[i]
	return Record{Ref: "diff:" + file.Path, Kind: DiffRecord, SHA256: digest.Bytes(strings.Join(parts, "")), Path: file.Path}
}

// splitTarget is splitRange, but for a file whose own name ends like a range.
func (c *Change) splitTarget(ctx context.Context, side report.Side, target string) (path string, first, last int, hasRange bool, err error) {
	if path, first, last, hasRange = splitRange(target); hasRange {
		if _, isWhole, err := c.entry(ctx, side, target); isWhole || err != nil {
			return target, 0, 0, false, err
		}
	}
	return path, first, last, hasRange, nil
}

func (c *Change) citeSource(ctx context.Context, side report.Side, target string) (Record, error) {
	path, first, last, hasRange, err := c.splitTarget(ctx, side, target)
	if err != nil {
		return Record{}, err
	}
	source, err := c.Read(ctx, side, path)
	if err != nil {
		return Record{}, err
	}
	switch count := len(source.Lines()); {
	case !hasRange:
		return source.Record(0, 0), nil
	case count == 0:
		return Record{}, fault.Errorf("%s is empty at %s; cite it as %[2]s:%[1]s", path, side)
	case first < 1 || last < first || last > count:
		return Record{}, fault.Errorf("%s has %d lines at %s; cite a rising range within 1-%[2]d", path, count, side)
	}
	return source.Record(first, last), nil
}

// splitRange takes :10-40 or :10 off the end of a ref's target.
func splitRange(target string) (path string, first, last int, hasRange bool) {
	colon := strings.LastIndexByte(target, ':')
	from, to, hasEnd := strings.Cut(target[colon+1:], "-")
	if !hasEnd {
		to = from
	}
	start, startErr := strconv.ParseUint(from, 10, 31)
	end, endErr := strconv.ParseUint(to, 10, 31)
	if colon < 0 || startErr != nil || endErr != nil {
		return target, 0, 0, false
	}
	return target[:colon], int(start), int(end), true
}

// ParseSourceRef reads head:PATH or base:PATH with its lines, which are 0 where it gives none.
func ParseSourceRef(ref string) (report.Location, bool) {
	scheme, target, _ := strings.Cut(ref, ":")
	path, first, last, _ := splitRange(target)
	side := report.Side(scheme)
	return report.Location{Path: path, StartLine: first, EndLine: last, Side: side}, side == report.Head || side == report.Base
}
