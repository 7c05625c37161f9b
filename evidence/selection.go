package evidence

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/git"
)

// Selection chooses a change. Its zero value is the current branch's work, committed or not.
type Selection struct {
	Repository  string   `json:"repository,omitempty" doc:"A folder in the repository. Default: the server's."`
	Base        string   `json:"base,omitempty" doc:"Compare from the merge base with this ref. Default: the default branch."`
	Head        string   `json:"head,omitempty" doc:"Default: the working tree."`
	Commit      string   `json:"commit,omitempty" doc:"One commit, against its first parent."`
	Uncommitted bool     `json:"uncommitted,omitempty" doc:"HEAD to the working tree."`
	Staged      bool     `json:"staged,omitempty" doc:"HEAD to the index."`
	Paths       []string `json:"paths,omitempty" doc:"Only these files, folders or globs."`
	// Branch is the one whose tip Head is, where that is given as a commit.
	Branch string `json:"-"`
}

// Pin names a change for good: with it, any process can compute the same diff again.
type Pin struct {
	// Repository is the origin's URL without credentials, or else the folder.
	Repository string `json:"repository"`
	// Compared says in words what was compared with what.
	Compared string `json:"compared"`
	BaseSHA  string `json:"base_sha"`
	HeadSHA  string `json:"head_sha"`
	// TargetSHA is the tip of the ref whose merge base BaseSHA is, or of the remote's copy that this ref lags.
	TargetSHA string `json:"target_sha,omitempty"`
	// Snapshot says that HeadSHA names uncommitted work, which only this machine can verify.
	Snapshot bool     `json:"snapshot,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	// Skipped names the untracked repositories and edited submodules in the working tree, whose files are not part of the change.
	Skipped []string `json:"skipped_repositories,omitempty"`
	// Shadowed is what the index holds of files that the working tree has otherwise. It is checked for secrets.
	Shadowed []git.Staged `json:"staged_versions,omitempty"`
	// DiffSHA256 covers every changed path with its modes and its content on both sides.
	DiffSHA256 string `json:"diff_sha256"`
}

// SettingsCommit is the one whose settings a review obeys: the base ref's tip, so that an old branch escapes no new rule.
func (p Pin) SettingsCommit() string { return cmp.Or(p.TargetSHA, p.BaseSHA) }

// Brief is Compared for a reader, with short commit ids.
func (p Pin) Brief() string {
	words := strings.Split(p.Compared, " ")
	for i, word := range words {
		if word == p.HeadSHA || word == p.TargetSHA {
			words[i] = fmt.Sprintf("%.7s", word)
		}
	}
	return strings.Join(words, " ")
}
