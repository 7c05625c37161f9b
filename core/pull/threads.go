package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
)

// writeThreads brings the threads up to date, and then the summary. What has no thread stands whole in the summary.
func (p *post) writeThreads(ctx context.Context) error {
	for _, t := range p.page.all {
		if err := p.update(ctx, t); matters(err, t.Comment) {
			return err
		}
	}
	failures := p.startThreads(ctx)
	if p.page.summary != nil && p.page.summary.Ours && p.started+len(failures)+len(p.page.spare) == 0 {
		return nil
	}
	err := p.refresh(ctx)
	if err == nil && len(p.page.spare) > 0 && p.deleteSpare(ctx) == nil {
		err = p.refresh(ctx) // Another run may have deleted one between two pages, and so hidden the comment that moved up.
	}
	if err != nil {
		return errors.Join(p.deleteSpare(ctx), err)
	}
	err = cmp.Or(p.deleteSpare(ctx), p.writeSummary(ctx))
	for id, failure := range failures {
		if p.page.threads[id] == nil { // It may have been posted all the same.
			err = cmp.Or(err, failure)
		}
	}
	return err
}

// startThreads returns the failures by id, apart from a forge's refusal of one comment.
func (p *post) startThreads(ctx context.Context) map[string]error {
	const maxFailures = 3
	failures := map[string]error{}
	for _, t := range p.wanted {
		id := review.ShortID(t.Fingerprint)
		if t.At == nil || p.page.threads[id] != nil || len(failures) == maxFailures {
			continue
		}
		err := p.forge.StartThread(ctx, p.at, *t.At, compose(threadKind, p.subject(t.Fingerprint, open), "", t.Suggesting))
		if err == nil {
			p.started++
		} else if !forge.Is(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity) {
			failures[id] = err
		}
	}
	return failures
}

func (p *post) subject(fingerprint string, s standing) subject {
	about := subject{Fingerprint: fingerprint, Standing: s, Finding: byID(p.next.Baseline.Findings, fingerprint), Base: p.base}
	if f := byID(p.review.Findings, fingerprint); f != nil {
		about.Places = len(f.Locations) - 1
	}
	return about
}

// update marks a thread whose finding has come to stand otherwise. A thread that a person has resolved is left so.
func (p *post) update(ctx context.Context, t *thread) error {
	now, notice, text := p.standingOf(t)
	judgedAgain := t.Finding != nil && byID(p.review.Earlier, t.Fingerprint) != nil
	isSame := now.Standing == t.Standing && now.Fingerprint == t.Fingerprint && now.proof() == t.proof() && now.Places == t.Places
	if now.Standing.isOver() && t.Standing.isOver() && !judgedAgain || !now.Standing.isOver() && isSame {
		return nil
	}
	if (now.Standing == open) != (t.Standing == open) {
		_ = p.forge.Resolve(ctx, t.Comment, now.Standing != open) // Where that is not allowed, the notice says it.
	}
	return p.forge.Edit(ctx, t.Comment, compose(threadKind, now, notice, text))
}

func (p *post) standingOf(t *thread) (now subject, notice, text string) {
	r := p.review
	if i := slices.IndexFunc(p.wanted, func(w export.Thread) bool { return sameID(w.Fingerprint, t.Fingerprint) }); i >= 0 {
		return p.subject(p.wanted[i].Fingerprint, open), "", p.wanted[i].Text
	}
	var reason string
	if f := byID(r.DismissedFindings, t.Fingerprint); f != nil {
		reason = f.DismissedReason
	} else if i := slices.IndexFunc(r.DismissedSignals, func(s review.RecordedSignal) bool { return sameID(s.Fingerprint, t.Fingerprint) }); i >= 0 {
		reason = r.DismissedSignals[i].DismissedReason
	}
	switch resolved := byID(r.Resolved, t.Fingerprint); {
	case reason != "":
		return p.subject(t.Fingerprint, dismissed), "**Waived.** " + export.Inert(reason), t.text
	case byID(p.page.merged, t.Fingerprint) != nil:
		return p.subject(t.Fingerprint, withdrawn), "**Withdrawn:** this code is now in the target branch, and no longer part of this request.", t.text
	case t.Finding == nil || resolved != nil:
		if now = p.subject(t.Fingerprint, fixed); resolved != nil && resolved.LostItsLine() {
			now.Finding = t.Finding
		}
		notice = fmt.Sprintf("**Fixed** as of %.12s. %s", p.at.Head, export.Inert(export.Retested(*cmp.Or(resolved, &review.Finding{}))))
		return now, strings.TrimSpace(notice), t.text
	}
	return p.subject(t.Fingerprint, withdrawn), fmt.Sprintf("**Withdrawn:** the review of %.12s no longer holds this to be a defect of its own.", p.at.Head), t.text
}

func (p *post) deleteSpare(ctx context.Context) error {
	for _, comment := range p.page.spare {
		if err := p.forge.Delete(ctx, comment); matters(err, comment) {
			return err
		}
	}
	return nil
}

// matters excuses a write to a comment that is gone, or that is another account's and not ours to change.
func matters(err error, comment forge.Comment) bool {
	return err != nil && !forge.Is(err, http.StatusNotFound) && (comment.Ours || !forge.Is(err, http.StatusForbidden))
}
