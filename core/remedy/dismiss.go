package remedy

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// DismissRequest names what to waive in the repository that holds Dir.
type DismissRequest struct {
	Dir, Review string
	// IDs are of the review. A whole fingerprint needs no review.
	IDs    []string
	Reason string
}

// Waived lists what the settings now waive.
type Waived struct {
	Added []Subject `json:"dismissed"`
	// Already were in the file, and keep their reasons.
	Already []Subject `json:"already_dismissed,omitempty"`
}

// Dismiss adds all of the dismissals to the working tree's settings, or none.
func Dismiss(ctx context.Context, service *core.Service, request DismissRequest) (Waived, error) {
	result := Waived{Added: []Subject{}}
	reason := plaintext.OneLine(request.Reason)
	if reason == "" {
		return result, fault.Errorf("--reason is empty; say why this needs no fix")
	}
	top, err := workTree(ctx, request.Dir)
	if err != nil {
		return result, err
	}
	settings, err := config.ReadRepository(top)
	if err != nil {
		return result, err
	}
	var added []config.Dismissal
	for _, id := range request.IDs {
		var subject Subject
		recalled, err := recall(ctx, service, request.Review, request.Dir, func(r *review.Review) bool {
			_, err := find(r, id)
			return err == nil
		})
		if err == nil {
			subject, err = find(recalled.Review, id)
		}
		switch whole := strings.ToLower(id); {
		case err != nil && review.IsFingerprint(whole):
			subject = Subject{ID: review.ShortID(whole), Fingerprint: whole}
		case err != nil:
			return result, err
		case !review.IsFingerprint(subject.Fingerprint):
			return result, fault.Errorf("review %s is of an earlier release, whose fingerprints waive nothing; review the change again", recalled.RunID)
		}
		dismissal := config.Dismissal{Fingerprint: subject.Fingerprint, Reason: reason, Title: subject.meant.Title, Path: subject.meant.Path, Quote: subject.meant.Quote}
		if slices.ContainsFunc(slices.Concat(settings.Dismissed, added), func(d config.Dismissal) bool { // One of another quote may have ended.
			return strings.EqualFold(d.Fingerprint, subject.Fingerprint) && (d.Quote == "" || d.Quote == dismissal.Quote || dismissal.Title == "")
		}) {
			result.Already = append(result.Already, subject)
			continue
		}
		result.Added, added = append(result.Added, subject), append(added, dismissal)
	}
	return result, config.AddDismissals(top, added)
}
