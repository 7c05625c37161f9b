package executor

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// everyProfile is the view of a job that plays no one profile.
	everyProfile = ""
	// maxEarlierBytes bounds the earlier reports in a prompt.
	maxEarlierBytes = 100_000
	// maxCandidates bounds the candidates of one answer.
	maxCandidates = 1000
)

// slice is a part of the change, with what has been reported on it. Its prompts depend on nothing
// outside it, so a fix elsewhere leaves their checkpoints good.
type slice struct {
	*pack.Slice
	// number counts from 0, as the hunks do.
	number int
	// oneView says that all of its jobs see the same packet, as on the default route.
	oneView bool
	// parts are the reports of the groups that have ended.
	parts []*part
}

func (s *slice) packet(view string) *pack.Packet {
	return s.Packet(pack.View{Profile: view, LocalNumbers: true})
}

// open starts a job with the evidence that all jobs on the slice share, and returns the rest of one profile's view.
func (s *slice) open(stage Stage, profile, view string, seen *seen) (job Job, own fence, err error) {
	job = Job{Stage: stage, Profile: profile, HunkIndexes: make([]int, len(s.Hunks)), Paths: slices.Clone(s.Paths), Candidates: []review.Entry{}}
	for i := range job.HunkIndexes {
		job.HunkIndexes[i] = i
	}
	packet := s.packet(view)
	seen.Packet = packet
	shared := packet.Common
	if s.oneView {
		shared = len(packet.Sections)
	}
	err = job.add("evidence", newFence("evidence", pack.Text(packet.Sections[:shared])))
	job.PrefixBytes = []int{len(job.Prompt)}
	return job, newFence("more evidence", pack.Text(packet.Sections[shared:])), err
}

// candidateID names the candidate at an index of an answer. Each slice has a thousand ids, so that none depends on another slice.
func (s *slice) candidateID(index int) string {
	return workflow.CandidateID(s.number*maxCandidates + index)
}

// reports are those of the groups that have ended. A digest of all rules would tie this slice's prompts to the others.
func (s *slice) reports() (reports []report.Report) {
	for _, p := range s.parts {
		for _, r := range p.reports {
			r.RulesSHA256 = ""
			reports = append(reports, r)
		}
	}
	return reports
}

// earlier shows the slice's reports in at most room bytes: whole, or else by their candidates' titles and places.
func (s *slice) earlier(room int) fence {
	reports := s.reports()
	if text := jsonLines(reports...); len(text) <= room {
		return newFence("earlier reports", text)
	}
	type brief struct {
		Title string `json:"title"`
		Path  string `json:"path"`
		Line  int    `json:"line"`
	}
	var briefs []brief
	for _, entry := range review.Ledger(reports) {
		briefs = append(briefs, brief{entry.Title, entry.Locations[0].Path, entry.Locations[0].StartLine})
	}
	text := jsonLines(briefs...)
	text = text[:strings.LastIndexByte(text[:min(len(text), max(room, 0))], '\n')+1]
	return newFence("earlier candidates, shortened to fit", text)
}
