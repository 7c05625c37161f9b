package core

import (
	"context"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/vetting"
)

// ProveRequest hands in a test for one finding of a stored review.
type ProveRequest struct {
	RunID   string `json:"run_id"`
	Finding string `json:"finding" doc:"Its id, or a candidate's, such as code_reviewer/F-01."`
	review.ProofTest
}

// Prove runs the test in the site's sandbox, keeps the proof, and returns it. With none, it runs the one that has reproduced the finding.
func (s *Service) Prove(ctx context.Context, site *proof.Site, request ProveRequest) (review.Proof, error) {
	stored, err := s.Sessions.Load(ctx, request.RunID)
	if err != nil {
		return review.Proof{}, err
	}
	record := stored.Review()
	findings, err := record.Provable(request.Finding)
	if err != nil {
		return review.Proof{}, err
	}
	v := vetting.New(stored.Material)
	echoes := v.Echoes(ctx)
	if request.Content = echoes.Mask(request.Content); v.Err != nil {
		return review.Proof{}, v.Err
	}
	lab, err := site.Open(ctx, record.Change)
	if err != nil {
		return review.Proof{}, err
	}
	defer lab.Close()
	lab.Echoes = echoes
	var result review.Proof
	if finding := findings[0]; finding.WasReproduced() && (request.Content == "" || request.ProofTest == finding.Proof.ProofTest) {
		result, err = lab.Try(ctx, finding.Proof.ProofTest, finding)
		if err == nil && result.Status == review.Inconclusive && stored.Material.LacksCodeOf(ctx, finding) {
			result = result.Lapsed()
		}
	} else {
		result, err = lab.ProveFinding(ctx, request.ProofTest, finding)
	}
	if err == nil {
		_, err = s.Sessions.KeepProof(ctx, stored, findings[0], result)
	}
	return result, err
}
