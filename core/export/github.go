package export

import (
	"io"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// GitHub refuses a whole review for one body that is too long or one comment that it cannot place.
const (
	// maxBody is GitHub's limit in characters. Counting bytes stays within it however they are counted.
	maxBody = 65536
	// maxDescription keeps a wordy finding from being left out whole.
	maxDescription = 8000
	// GitHub has no patch for files past this many, or for a file whose diff is this long.
	maxPatchFiles = 3000
	maxPatchLines = 20000
	// maxComments keeps one review under GitHub's limit on creating content.
	maxComments = 50
)

// githubReview is the body of POST /repos/OWNER/REPO/pulls/NUMBER/reviews.
type githubReview struct {
	CommitID string          `json:"commit_id,omitempty"`
	Event    string          `json:"event"`
	Body     string          `json:"body"`
	Comments []githubComment `json:"comments"`
}

type githubComment struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	Body      string `json:"body"`
}

func writeGitHub(w io.Writer, d *document) error {
	payload := githubReview{Event: "COMMENT", Comments: []githubComment{}}
	// Only git's own hunks between two real commits are known to be the ones that GitHub has.
	pinned := d.Evidence == review.GitVerified && d.Change != nil && !d.Change.Snapshot
	if pinned {
		payload.CommitID = d.Change.HeadSHA
	}
	var rest []item
	for _, i := range d.Open() {
		i.Description = plaintext.Clip(i.Description, maxDescription)
		if pinned && len(payload.Comments) < maxComments {
			if comment, placed := d.githubComment(i); placed {
				payload.Comments = append(payload.Comments, comment)
				continue
			}
		}
		rest = append(rest, i)
	}
	payload.Body = d.githubBody(rest, len(payload.Comments))
	return WriteJSON(w, payload)
}

// githubComment places an item on the first of its locations that lies within one hunk.
func (d *document) githubComment(i item) (githubComment, bool) {
	for n, at := range i.Locations {
		f := d.fileAt(at)
		h := f.hunkAt(at.Side, at.StartLine)
		if h == nil || h != f.hunkAt(at.Side, at.LastLine()) || !f.hasPatch() {
			continue
		}
		comment := githubComment{Path: f.Path, Line: at.LastLine(), Side: "RIGHT"}
		if at.Side == report.Base {
			comment.Side = "LEFT"
		}
		if at.StartLine < comment.Line {
			comment.StartLine, comment.StartSide = at.StartLine, comment.Side
		}
		comment.Body = i.markdown(slices.Concat(i.Locations[:n], i.Locations[n+1:]))
		return comment, len(comment.Body) <= maxBody
	}
	return githubComment{}, false
}

func (f *file) hasPatch() bool {
	return f.Index < maxPatchFiles && f.Additions+f.Deletions < maxPatchLines && f.Status != report.TypeChanged
}

func (d *document) githubBody(items []item, inlined int) string {
	body := newBody(maxBody, d.markdownHead()...)
	if inlined > 0 {
		body.add("section", "Also see "+terminal.Count(inlined, "comment")+" on the diff.")
	}
	for n, block := range markdownItems(items) {
		body.add(items[n].noun(), block)
	}
	body.add("section", d.markdownLists(maxEntries)...)
	return body.end(d.markdownFoot()...)
}
