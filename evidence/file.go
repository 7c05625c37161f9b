package evidence

import (
	"cmp"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// File is one changed path. Its status, modes and hunks are independent of each other.
type File struct {
	Path    string        `json:"path"`
	OldPath string        `json:"old_path,omitempty"`
	Status  report.Status `json:"status"`
	// The modes are left out for a file that is an ordinary one throughout.
	OldMode string `json:"old_mode,omitempty"`
	NewMode string `json:"new_mode,omitempty"`
	// OldCommit and NewCommit are what a submodule points to.
	OldCommit string `json:"old_commit,omitempty"`
	NewCommit string `json:"new_commit,omitempty"`
	// Hunks counts the reviewable hunks.
	Hunks     int `json:"hunks"`
	Additions int `json:"additions,omitempty"`
	Deletions int `json:"deletions,omitempty"`
	// ElidedBytes counts what reviewers are not shown of enormous added lines. Rule checks see it.
	ElidedBytes int `json:"elided_bytes,omitempty"`
	// HidesCode says that some of those bytes may be code, so that no reviewer can cover the file.
	HidesCode bool `json:"-"`
	// Excluded is why the file needs no review: binary, submodule, filtered, lockfile,
	// generated, vendored, credential or configured.
	Excluded string `json:"excluded,omitempty"`
	// Unreadable is why the file cannot be reviewed: oversized or not_text.
	Unreadable string `json:"unreadable,omitempty"`
}

// The reasons for which a file is excluded.
const (
	Binary     = "binary"
	Submodule  = "submodule"
	Filtered   = "filtered"
	Lockfile   = "lockfile"
	Generated  = "generated"
	Vendored   = "vendored"
	Credential = "credential"
	Configured = "configured"
)

// The reasons for which a file is unreadable.
const (
	Oversized = "oversized"
	NotText   = "not_text"
)

// Reviewable says whether a reviewer has to attest the file.
func (f File) Reviewable() bool { return f.Excluded == "" && f.Unreadable == "" }

func newFile(delta git.Delta) File {
	file := File{Path: delta.Path(), Status: report.Modified}
	if cmp.Or(delta.Old.Mode, git.PlainMode) != git.PlainMode || cmp.Or(delta.New.Mode, git.PlainMode) != git.PlainMode {
		file.OldMode, file.NewMode = delta.Old.Mode, delta.New.Mode
	}
	switch {
	case delta.Old.Path == "":
		file.Status = report.Added
	case delta.New.Path == "":
		file.Status = report.Deleted
	case delta.Old.Path != delta.New.Path:
		file.Status, file.OldPath = report.Renamed, delta.Old.Path
	case delta.TypeChanged():
		file.Status = report.TypeChanged
	}
	if delta.Old.Mode == git.SubmoduleMode {
		file.OldCommit = delta.Old.ID
	}
	if delta.New.Mode == git.SubmoduleMode {
		file.NewCommit = delta.New.ID
	}
	return file
}

func (f *File) count(hunk DiffHunk) {
	unchanged := hunk.OldCount + hunk.NewCount - strings.Count(hunk.Text, "\n")
	f.Hunks++
	f.ElidedBytes += hunk.ElidedBytes
	f.HidesCode = f.HidesCode || hunk.CutsWords && language.For(f.Path).Role != language.Data
	f.Additions += hunk.NewCount - unchanged
	f.Deletions += hunk.OldCount - unchanged
}
