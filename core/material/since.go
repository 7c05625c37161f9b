package material

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// carryOver sorts an earlier review's findings into those whose code is gone,
// those that still stand, and those of which this change can say nothing.
func (g *gathering) carryOver(ctx context.Context, change *evidence.Change, request ChangeRequest) error {
	earlier, err := g.from.earlierReview(ctx, request, change.Repository)
	if err != nil {
		return err
	}
	g.Since = earlier.RunID
	for _, finding := range slices.Concat(earlier.Findings, earlier.DismissedFindings, earlier.Unsettled) {
		candidate, stands, err := relocate(ctx, change, finding.Candidate)
		finding.Label = "open"
		switch {
		case errors.Is(err, fault.ErrBad):
			cause, _, _ := strings.Cut(err.Error(), "; ") // The advice that follows is for a reviewer.
			g.Unchecked = append(g.Unchecked, finding)
			g.Caveats = append(g.Caveats, fmt.Sprintf("The earlier finding %.200q could not be rechecked: %s.", finding.Title, cause))
		case err != nil:
			return err
		case stands:
			finding.Candidate = candidate
			g.Terms.Carried = append(g.Terms.Carried, finding)
		default:
			finding.Label = "resolved"
			g.Resolved = append(g.Resolved, finding)
		}
	}
	return nil
}

// relocate moves a candidate to where its code is now. It stands as long as its first quote does.
func relocate(ctx context.Context, change *evidence.Change, c report.Candidate) (report.Candidate, bool, error) {
	locations := c.Locations
	c.Locations, c.EvidenceRefs = nil, nil
	for i, location := range locations {
		now, found, err := change.FindQuote(ctx, location)
		if (i == 0 && !found) || (err != nil && !errors.Is(err, fault.ErrBad)) {
			return c, false, err
		}
		if found {
			c.Locations = append(c.Locations, now)
		}
	}
	if c.Origin == report.Introduced && !slices.ContainsFunc(c.Locations, change.Touches) {
		c.Origin = report.UnknownOrigin
	}
	return c, len(c.Locations) > 0, nil
}

func (g Gatherer) earlierReview(ctx context.Context, request ChangeRequest, repository string) (*review.Review, error) {
	if name := request.sinceFile(); name != "" {
		return review.ReadFile(request.file(name))
	}
	return g.Reviews.Earlier(ctx, request.Since, repository)
}
