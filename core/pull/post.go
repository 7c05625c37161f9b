package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

var (
	errOvertaken = errors.New("a newer commit was pushed")
	errOutdated  = errors.New("the request has findings or dismissals that the review did not know")
)

// post makes the request's comments say what one review does.
type post struct {
	*pull
	review *review.Review
	wanted []export.Thread
	// page is the latest that was read, and next what the summary is to remember.
	page *page
	next state

	started   int
	overtaken bool
}

// publish writes the summary first, so that no kill leaves a finding unrecorded, and again once its threads have addresses.
func (p *post) publish(ctx context.Context) error {
	err := p.refresh(ctx)
	if err == nil {
		p.next = p.advance(p.page.state)
		err = p.writeSummary(ctx)
	}
	if err == nil {
		err = p.writeThreads(ctx)
	}
	if err == nil || p.started > 0 {
		err = cmp.Or(p.flagIfOvertaken(ctx), err)
	}
	if p.overtaken = errors.Is(err, errOvertaken); p.overtaken {
		return nil
	}
	return err
}

// refresh reads the comments, and makes sure that the review is still the one to post.
func (p *post) refresh(ctx context.Context) error {
	page, err := p.read(ctx)
	if err != nil {
		return err
	}
	p.page = page
	if err := p.checkHead(ctx); err != nil {
		return err
	}
	if len(p.strangers()) > 0 || !maps.Equal(page.dismissals, p.Change.Dismissed) {
		return errOutdated
	}
	return nil
}

func (p *post) checkHead(ctx context.Context) error {
	now, err := p.forge.Request(ctx)
	if err == nil && now.Head != p.at.Head {
		return errOvertaken
	}
	return err
}

// flagIfOvertaken covers a push that came between the last look at the head and the last write.
func (p *post) flagIfOvertaken(ctx context.Context) error {
	overtaken := p.checkHead(ctx)
	if !errors.Is(overtaken, errOvertaken) {
		return overtaken
	}
	page, err := p.read(ctx)
	if err != nil || page.summary == nil || !page.summary.Ours || page.state.Head != p.at.Head {
		return cmp.Or(err, overtaken)
	}
	_, text, _ := parse[state](summaryKind, page.summary.Body)
	const notice = "**This is out of date: a newer commit has been pushed.**"
	return cmp.Or(p.forge.Edit(ctx, *page.summary, compose(summaryKind, page.state, notice, text)), overtaken)
}

// strangers are the findings that another run has posted since this one began.
func (p *post) strangers() []review.Finding {
	known := slices.Concat(cmp.Or(p.Change.Baseline, &review.Baseline{}).Findings, p.review.Standing())
	return slices.DeleteFunc(p.page.findings(), func(f review.Finding) bool { return byID(known, f.Fingerprint) != nil })
}

// nextBaseline is where a second review starts. It keeps what the first one closed, as a thread may still hold that.
func (p *post) nextBaseline() *review.Baseline {
	baseline := p.review.Baseline()
	for _, f := range p.page.findings() {
		if byID(baseline.Findings, f.Fingerprint) == nil {
			baseline.Findings = append(baseline.Findings, f)
		}
	}
	baseline.Gone = p.page.gone(baseline.Findings)
	return baseline
}

// advance is the state after this review.
func (p *post) advance(before state) state {
	r := p.review
	next := state{Baseline: *r.Baseline(), Head: p.at.Head, Base: p.base, Waived: p.page.waived, Meant: p.page.meant, Tests: r.Tests}
	if next.Model = before.modelAt(next.Head, next.Base); r.Outcome == review.Completed && r.LookedAtAll() {
		next.Model = finished
	} else if len(r.Attempts)+len(r.Reports) > 0 {
		next.Model = awaited
	}
	if before.Head == next.Head {
		if next.Tests = cmp.Or(r.Tests, before.Tests); r.LacksServer() && p.testsState() == "" {
			next.Tests = cmp.Or(before.Tests, r.Tests)
		}
	}
	if r.Outcome != review.Completed && len(r.Contradicted()) == 0 {
		// What a model has read need not be paid for again because this run had none, or lost it.
		next.Baseline.Read, next.Baseline.Summary, next.Baseline.Criteria = before.Baseline.Read, before.Baseline.Summary, before.Baseline.Criteria
		next.Baseline.Cleared = slices.Concat(next.Baseline.Cleared, before.Baseline.Cleared)
	}
	signals := slices.Concat(r.Signals, r.DismissedSignals)
	for i := range signals {
		signals[i].Fix, signals[i].DismissedReason = nil, ""
	}
	for _, t := range p.wanted {
		id := review.ShortID(t.Fingerprint)
		known := byID(before.Baseline.Findings, id) != nil || hasSignal(before.Signals, id)
		if !known || before.Head == next.Head && slices.Contains(before.New, id) {
			next.New = append(next.New, id)
		}
	}
	for _, f := range slices.Concat(r.Resolved, before.Fixed) {
		if byID(next.Baseline.Findings, f.Fingerprint) == nil && byID(next.Fixed, f.Fingerprint) == nil {
			next.Fixed = append(next.Fixed, mention(f))
		}
	}
	for _, s := range slices.Concat(before.Signals, before.FixedSignals) {
		if !hasSignal(signals, s.Fingerprint) {
			next.FixedSignals = append(next.FixedSignals, s)
		}
	}
	next.New, next.Signals, next.Fixed, next.FixedSignals = listed(next.New), listed(signals), listed(next.Fixed), listed(next.FixedSignals)
	return next
}

func listed[T any](items []T) []T { return items[:min(len(items), maxListed)] }

func (p *post) writeSummary(ctx context.Context) error {
	talk := export.Conversation{Links: map[string]string{}, New: p.next.New, Fixed: p.next.Fixed, FixedSignals: p.next.FixedSignals, Unheeded: p.page.unheeded}
	for id, t := range p.page.threads {
		talk.Links[id] = t.URL
	}
	kept, shown := p.next.fitted(), *p.review
	shown.Tests = p.next.Tests
	body := compose(summaryKind, kept, "", export.Summary(&shown, talk, maxComment-len(compose(summaryKind, kept, "", ""))))
	switch summary := p.page.summary; {
	case summary == nil || !summary.Ours:
		return p.forge.Say(ctx, body)
	case summary.Body != body:
		return p.forge.Edit(ctx, *summary, body)
	}
	return nil
}

func (p *post) account() string {
	if p.overtaken {
		return fmt.Sprintf("A newer commit was pushed to %s during this review, and its own run has the last word.", p.pull)
	}
	tests := "The tests have no new status, as no run of this very commit is recorded: use 'qa-orch tests run' in a clean checkout."
	if state := p.testsState(); state != "" {
		tests = fmt.Sprintf("The status %s is %s.", forge.TestsName, state)
	} else if !p.at.Open {
		tests = "The tests have no new status, as the request is closed."
	} else if p.review.LacksServer() {
		tests = "The tests have no new status, as the team server was out of reach or refused the token: see 'qa-orch doctor', and post again."
	}
	return fmt.Sprintf("Posted to %s: the summary, the status and %s. %s", p.pull, terminal.Count(p.started, "new thread"), tests)
}
