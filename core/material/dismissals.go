package material

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// pendingDismissals are those that the change adds to the ones in force.
func pendingDismissals(ctx context.Context, change *evidence.Change, inForce review.Dismissals) review.Dismissals {
	if _, touched := change.File(config.RepositoryFile); !touched {
		return nil
	}
	head, _ := ReadSettings(ctx, change.Commits(), change.HeadSHA, "") // Broken ones get a signal.
	pending := Settings{Repository: head}.dismissals()
	maps.DeleteFunc(pending, func(fingerprint, _ string) bool { return inForce[fingerprint] != "" })
	return pending
}

func (s Settings) dismissals() review.Dismissals {
	dismissals := review.Dismissals{}
	for _, d := range s.Dismissed {
		dismissals.Add(d.Fingerprint, d.Severity, secret.MaskProse(d.Reason))
	}
	return dismissals
}

// takeDismissals puts those of the settings and of the pull request in force. One ends with an edit to any line that its finding quoted.
func (g *gathering) takeDismissals(ctx context.Context, change *evidence.Change, settings Settings) error {
	g.Dismissed = settings.dismissals()
	maps.Copy(g.Dismissed, g.Requested)
	named := slices.Clone(g.RequestedFor)
	for _, d := range settings.Dismissed {
		if d.Title+d.Quote != "" {
			named = append(named, review.Dismissed{Fingerprint: strings.ToLower(strings.TrimSpace(d.Fingerprint)), Path: d.Path, Title: d.Title, Quote: d.Quote})
		}
	}
	for _, d := range named {
		if stands, err := findQuoted(ctx, change, &d); err != nil {
			return err
		} else if stands {
			g.DismissedFindings = append(g.DismissedFindings, d)
		}
	}
	maps.DeleteFunc(g.Dismissed, func(fingerprint, _ string) bool {
		isIt := func(d review.Dismissed) bool { return review.ShortID(d.Fingerprint) == review.ShortID(fingerprint) }
		return slices.ContainsFunc(named, isIt) && !slices.ContainsFunc(g.DismissedFindings, isIt)
	})
	return nil
}

// findQuoted says whether a dismissed finding's quote stands around its faulty line. One of a single line is that line.
func findQuoted(ctx context.Context, change *evidence.Change, d *review.Dismissed) (bool, error) {
	number, _, _ := strings.Cut(d.Quote, "-")
	count, _ := strconv.Atoi(number)
	if count < 1 {
		return d.Quote == "", nil
	}
	for _, side := range []report.Side{report.Head, report.Base} {
		source, err := change.Read(ctx, side, d.Path)
		if errors.Is(err, fault.ErrBad) {
			continue
		} else if err != nil {
			return false, err
		}
		for first, lines := 0, source.Lines(); count <= len(lines)-first; first++ {
			if review.QuoteDigest(lines[first:first+count]) != d.Quote {
				continue
			}
			var each []report.Location
			for i := range count {
				each = append(each, report.Location{Path: d.Path, Side: side, StartLine: first + i + 1})
			}
			if sites, err := change.Sites(ctx, each); err != nil || d.StandsAt(sites) {
				return err == nil, err
			}
		}
	}
	return false, nil
}
