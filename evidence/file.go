package evidence

import "github.com/qa-orch/qa-orch/sdk/report"

// File is one changed path. Its status, modes and hunks are independent of each other.
type File struct {
	Path    string        `json:"path"`
	OldPath string        `json:"old_path,omitempty"`
	Status  report.Status `json:"status"`
	OldMode string        `json:"old_mode,omitempty"`
	NewMode string        `json:"new_mode,omitempty"`
	// Hunks counts the reviewable hunks.
	Hunks     int `json:"hunks"`
	Additions int `json:"additions,omitempty"`
	Deletions int `json:"deletions,omitempty"`
	// Excluded is why the file needs no review: binary, submodule, filtered, lockfile,
	// generated, vendored, credential or configured.
	Excluded string `json:"excluded,omitempty"`
	// Unreadable is why the file cannot be reviewed: oversized or not_text.
	Unreadable string `json:"unreadable,omitempty"`
}

// Reviewable says whether a reviewer has to attest the file.
func (f File) Reviewable() bool { return f.Excluded == "" && f.Unreadable == "" }
