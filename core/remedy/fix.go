package remedy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/natefinch/atomic"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/fix"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// FixRequest chooses fixes for the working tree that holds Dir. With neither IDs nor All, none is applied.
type FixRequest struct {
	Dir, Review string
	IDs         []string
	All         bool
}

// Fix is the suggested fix of a finding or a signal, and what became of it.
type Fix struct {
	Subject
	// Edits have the working tree's line numbers, unless they are refused.
	Edits   []report.Edit `json:"edits"`
	Applied bool          `json:"applied"`
	// Refused says why the fix does not fit the working tree.
	Refused string `json:"refused,omitempty"`
	// Refuted says what the finding's proof has shown against the fix, which is then applied only if it is named.
	Refuted string `json:"refuted,omitempty"`
	// Unlisted counts, on one of a rule's fixes in a file, the further matches there that the review has no fix for.
	Unlisted int `json:"unlisted,omitempty"`

	signal report.Signal
}

// Fixes applies each chosen fix whole or not at all, in turn. Where none is chosen, it lists all that there are.
func Fixes(ctx context.Context, service *core.Service, request FixRequest) ([]Fix, error) {
	top, err := workTree(ctx, request.Dir)
	if err != nil {
		return nil, err
	}
	recalled, err := recall(ctx, service, request.Review, request.Dir, func(r *review.Review) bool {
		fixes, _ := choose(r, request.IDs)
		return len(fixes) > 0
	})
	if err != nil {
		return nil, err
	}
	fixes, err := choose(recalled.Review, request.IDs)
	if err != nil || len(fixes) == 0 {
		return fixes, err
	}
	change, err := recalled.Reopen(ctx)
	if err != nil {
		return nil, err
	}
	if err := addRefutations(ctx, service, change, request.Dir, fixes); err != nil {
		return nil, err
	}
	// Nothing is written before all are fitted: one fix beside another is no change since the review.
	drafts := map[string]fix.Draft{}
	for i := range fixes {
		chosen := &fixes[i]
		edits, fixed, err := fitted(ctx, change, top, *chosen, drafts)
		if err != nil {
			chosen.Refused = err.Error()
		} else if chosen.Edits, chosen.Applied = edits, request.All && chosen.Refuted == "" || len(request.IDs) > 0; chosen.Applied {
			maps.Copy(drafts, fixed)
		}
	}
	for file, draft := range drafts {
		if err := atomic.WriteFile(file, strings.NewReader(draft.Text())); err != nil {
			return nil, err
		}
	}
	return fixes, nil
}

// addRefutations tells what the proofs of the branch's other reviews have shown against the same fixes.
func addRefutations(ctx context.Context, service *core.Service, change *evidence.Change, dir string, fixes []Fix) error {
	standing, err := service.Gatherer().Reviews.Last(ctx, change.Repository, dir, change.Commits().Lineage.Continues(ctx, dir))
	if err != nil || standing == nil {
		return err
	}
	isSame := func(a, b report.Edit) bool { return a.Path == b.Path && a.Original == b.Original && a.Text == b.Text }
	for i, chosen := range fixes {
		for _, f := range standing.Findings {
			if slices.EqualFunc(f.Fix, chosen.Edits, isSame) {
				fixes[i].Refuted = cmp.Or(fixes[i].Refuted, f.FixRefuted())
			}
		}
	}
	return nil
}

func choose(r *review.Review, ids []string) ([]Fix, error) {
	all := []Fix{}
	for _, f := range r.Open() {
		if len(f.Fix) > 0 {
			all = append(all, Fix{Subject: subjectOf(f), Edits: f.Fix, Refuted: f.FixRefuted()})
		}
	}
	for _, s := range r.Signals {
		if len(s.Fix) > 0 {
			all = append(all, Fix{Subject: subjectOfSignal(s), Edits: s.Fix, signal: s.Signal})
		}
	}
	for _, s := range r.Signals {
		if more := validators.Unlisted(s.Signal); more > 0 {
			if i := slices.IndexFunc(all, func(f Fix) bool { return f.Path == s.Path && f.signal.RuleID == s.RuleID }); i >= 0 {
				all[i].Unlisted = more
			}
		}
	}
	chosen := map[string]bool{}
	for _, id := range ids {
		subject, err := find(r, id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(f Fix) bool { return f.Fingerprint == subject.Fingerprint }) {
			return nil, fault.Errorf("%s has no suggested fix, or is dismissed; 'qa-orch fix' lists those that there are", subject.ID)
		}
		chosen[subject.ID] = true
	}
	return slices.DeleteFunc(all, func(f Fix) bool { return len(ids) > 0 && !chosen[f.ID] }), nil
}

// fitted moves a fix's edits to where their lines now are, and adds them to the drafts of their files, which it returns.
func fitted(ctx context.Context, change *evidence.Change, top string, chosen Fix, drafts map[string]fix.Draft) ([]report.Edit, map[string]fix.Draft, error) {
	edits, fixed := slices.Clone(chosen.Edits), map[string]fix.Draft{}
	for _, first := range chosen.Edits {
		path, file := first.Path, filepath.Join(top, filepath.FromSlash(first.Path))
		if _, done := fixed[file]; done {
			continue
		}
		reviewed, err := change.Commits().ReadAt(ctx, change.HeadSHA, path)
		if resolved, _ := filepath.EvalSymlinks(file); err != nil || reviewed == nil || resolved != file || !filepath.IsLocal(path) {
			return nil, nil, fmt.Errorf("%s is not a plain file both here and in the reviewed commit", path)
		}
		now, err := os.ReadFile(file)
		if err = cmp.Or(err, follow(path, edits, reviewed, now)); err != nil {
			return nil, nil, err
		}
		draft, begun := drafts[file]
		if !begun {
			draft = fix.NewDraft(path, string(now))
		}
		if fixed[file], err = draft.With(edits, chosen.signal); err != nil {
			return nil, nil, err
		}
	}
	return edits, fixed, nil
}

// follow renumbers a file's edits by the difference between two of its texts. A search for their lines could find a look-alike.
func follow(path string, edits []report.Edit, reviewed, now []byte) error {
	plain := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	files, _, err := gitdiff.Parse(bytes.NewReader(diff.Diff("a", plain(reviewed), "b", plain(now))))
	if err != nil {
		return err
	}
	for i, edit := range edits {
		if edit.Path != path {
			continue
		}
		if edit.Original == "" {
			return errors.New("it does not say which lines it replaces")
		}
		shift, intact := 0, true
		if len(files) > 0 {
			shift, intact = shiftOf(edit, files[0].TextFragments)
		}
		if !intact {
			return fmt.Errorf("lines %d-%d of %s have changed since the review", edit.StartLine, edit.LastLine(), path)
		}
		edits[i].StartLine, edits[i].EndLine = edit.StartLine+shift, edit.LastLine()+shift
	}
	return nil
}

// shiftOf says how far an edit's lines have moved. Lines added right beside them count as a change:
// a fix that only adds, such as a guard, would otherwise apply twice.
func shiftOf(edit report.Edit, fragments []*gitdiff.TextFragment) (shift int, intact bool) {
	for _, fragment := range fragments {
		line, replacing := int(fragment.OldPosition), false
		for _, l := range fragment.Lines {
			within := edit.StartLine <= line && line <= edit.LastLine()
			switch {
			case l.Op == gitdiff.OpContext:
				line, replacing = line+1, false
			case within && l.Op == gitdiff.OpDelete, l.Op == gitdiff.OpAdd && !replacing && (within || line == edit.LastLine()+1):
				return 0, false
			case l.Op == gitdiff.OpDelete:
				if line < edit.StartLine {
					shift--
				}
				line, replacing = line+1, true
			case line <= edit.StartLine:
				shift++
			}
		}
	}
	return shift, true
}
