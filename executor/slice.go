package executor

import (
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// everyProfile is the view of a job that plays no one profile.
	everyProfile = ""
	// maxEarlierBytes bounds the earlier reports in a prompt.
	maxEarlierBytes = 100_000
)

// slice is a part of the change, with what has been reported on it. Its prompts depend on nothing
// outside it, so a fix elsewhere leaves their checkpoints good.
type slice struct {
	*pack.Slice
	// number counts from 0, as the hunks do.
	number int
	// parts are the reports of the groups that have ended.
	parts []*part

	once   sync.Once
	shared fence
}

// shown is a packet as a prompt holds it: what all profiles share, and then one profile's own.
type shown struct{ Shared, Own fence }

// size is about the length of a prompt that holds the packet.
func (s shown) size() int {
	const instructionBytes = 8 << 10
	return len(s.Shared.Text) + len(s.Own.Text) + instructionBytes
}

func (s *slice) packet(profile string) *pack.Packet {
	return s.Packet(pack.View{Profile: profile, LocalNumbers: true})
}

func (s *slice) show(packet *pack.Packet) shown {
	s.once.Do(func() { s.shared = newFence("evidence", pack.Text(packet.Sections[:packet.Common])) })
	return shown{s.shared, newFence("more evidence", pack.Text(packet.Sections[packet.Common:]))}
}

func (s *slice) newJob(stage Stage, profile string) Job {
	indexes := make([]int, len(s.Hunks))
	for i := range indexes {
		indexes[i] = i
	}
	return Job{Stage: stage, Profile: profile, HunkIndexes: indexes, Paths: slices.Clone(s.Paths), Candidates: []review.Entry{}}
}

func (s *slice) reports() []report.Report {
	reports := make([]report.Report, len(s.parts))
	for i, p := range s.parts {
		reports[i] = p.Report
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
