package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps paths to their text.
type Files map[string]string

// Repo is a real git repository in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// GitEnv makes git ignore the machine's settings and give the same commits every time.
var GitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
}

// NewRepo makes a repository on the branch main, with one commit for each set of files.
func NewRepo(t testing.TB, commits ...Files) *Repo {
	t.Helper()
	repo := &Repo{Dir: t.TempDir(), t: t}
	repo.Git("init", "-q", "-b", "main")
	for _, files := range commits {
		repo.Commit(files)
	}
	return repo
}

// Git runs git in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(os.Environ(), GitEnv...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write puts files in the working tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for path, text := range files {
		WriteFile(r.t, filepath.Join(r.Dir, path), text)
	}
}

// Commit writes files, commits the whole working tree and returns the commit's id.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "change")
	return r.Git("rev-parse", "HEAD")
}
