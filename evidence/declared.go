package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Validate finds what is malformed or inconsistent in a context that a host built.
// The faults' pointers start with pointer, the context's own.
func (c Context) Validate(pointer string) fault.List {
	v := &validation{pointer: pointer}
	if git.WithoutCredentials(c.Repository) != c.Repository || secret.Mask(c.Repository) != c.Repository {
		v.add("/repository", "holds credentials; give the address without a user, password or token")
	}
	v.commit("/base_sha", c.BaseSHA)
	v.commit("/head_sha", c.HeadSHA)
	v.digest("/diff_sha256", c.DiffSHA256)
	v.digest("/evidence_packet_sha256", c.PacketSHA256)
	if c.NeighborSetSHA256 != "" {
		v.digest("/neighbor_set_sha256", c.NeighborSetSHA256)
	}
	changed, refs := v.distinct("/changed_files", c.ChangedFiles), v.distinct("/evidence_refs", c.EvidenceRefs)
	for i, path := range c.ChangedFiles {
		v.path(fmt.Sprint("/changed_files/", i), path)
	}
	registered := map[string]bool{}
	for i, record := range c.Registry {
		at := fmt.Sprint("/evidence_registry/", i)
		if registered[record.Ref] {
			v.add(at+"/evidence_ref", "%.200q has a record already; give each ref one", record.Ref)
		} else if !refs[record.Ref] {
			v.add(at+"/evidence_ref", "%.200q is not in evidence_refs; add it there", record.Ref)
		}
		registered[record.Ref] = true
		v.record(at, record)
	}
	for i, hunk := range c.Hunks {
		v.hunk(fmt.Sprint("/diff_hunks/", i), i, hunk, changed)
	}
	return v.faults
}

type validation struct {
	pointer string
	faults  fault.List
}

func (v *validation) add(at, format string, args ...any) { v.faults.Add(v.pointer+at, format, args...) }

func (v *validation) commit(at, id string) {
	if !git.IsID(id) {
		v.add(at, "is not a commit id; give all 40 or 64 lowercase hex digits")
	}
}

func (v *validation) digest(at, sum string) {
	if len(sum) != 64 || !git.IsID(sum) {
		v.add(at, "is not a SHA-256 digest; give 64 lowercase hex digits")
	}
}

func (v *validation) path(at, path string) {
	if strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") {
		v.add(at, "%.200q leaves the repository; give a path relative to its top", path)
	}
}

func (v *validation) distinct(at string, names []string) map[string]bool {
	seen := make(map[string]bool, len(names))
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			v.add(fmt.Sprint(at, "/", i), "is blank; remove it")
		} else if seen[name] {
			v.add(fmt.Sprint(at, "/", i), "%.200q is listed twice; list it once", name)
		}
		seen[name] = true
	}
	return seen
}

func (v *validation) record(at string, record Record) {
	v.digest(at+"/sha256", record.SHA256)
	v.path(at+"/path", record.Path)
	if record.Kind == SourceRecord && record.Revision != "" {
		v.commit(at+"/revision", record.Revision)
	}
	if (record.StartLine != 0 || record.EndLine != 0) && (record.StartLine < 1 || record.EndLine < record.StartLine) {
		v.add(at+"/start_line", "lines %d-%d are no range; give both ends, counted from 1, or neither for the whole file", record.StartLine, record.EndLine)
	}
}

func (v *validation) hunk(at string, index int, hunk DiffHunk, changed map[string]bool) {
	v.digest(at+"/sha256", hunk.SHA256)
	if hunk.Index != index {
		v.add(at+"/index", "is %d; hunks are numbered from 0 in order, so give %d", hunk.Index, index)
	}
	if !changed[hunk.Path] {
		v.add(at+"/path", "%.200q is not in changed_files; add it there", hunk.Path)
	}
	if min(hunk.OldStart, hunk.OldCount, hunk.NewStart, hunk.NewCount) < 0 {
		v.add(at, "has a negative start or count; copy the four numbers of its @@ line")
	}
}

// CheckLocation checks a location against a host's registry, where there is one: it must lie inside
// a source record of its side that is among the cited refs, and whose text the host had.
func (c Context) CheckLocation(location report.Location, cited []string) error {
	if location.StartLine < 1 || location.EndLine != 0 && location.EndLine < location.StartLine {
		return fault.Errorf("lines %d-%d are no range; count from 1, and end at or after the start", location.StartLine, location.EndLine)
	}
	if len(c.Registry) == 0 {
		return nil
	}
	revision := c.HeadSHA
	if location.Side == report.Base {
		revision = c.BaseSHA
	}
	advice := "no record with that path, that revision and source_text_available holds those lines; give lines that one does hold"
	for _, record := range c.Registry {
		inside := record.StartLine == 0 || record.StartLine <= location.StartLine && location.LastLine() <= record.EndLine
		if record.Kind != SourceRecord || !record.TextAvailable || record.Path != location.Path || record.Revision != revision || !inside {
			continue
		}
		if slices.Contains(cited, record.Ref) {
			return nil
		}
		advice = fmt.Sprintf("add %q to the candidate's evidence_refs", record.Ref)
	}
	return fault.Errorf("%.200s:%d-%d is not inside a cited source record of the %s; %s", location.Path, location.StartLine, location.LastLine(), orHead(location.Side), advice)
}
