package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	maxCommits    = 250
	loggedCommits = 4
)

// OwnCommits are those of the change, newest first. Uncommitted work has none. Each message is masked by what it holds itself,
// which is enough to check it; to show one, take Messages.
func (c *Change) OwnCommits(ctx context.Context) ([]git.Logged, error) {
	commits, err := c.logged.Get(func() ([]git.Logged, error) {
		head, err := c.lastCommit(ctx)
		if head == "" {
			return nil, err
		}
		commits, err := c.commits.objects.Commits(ctx, c.BaseSHA, head, maxCommits)
		return masked(commits, secret.Echoes{}), err
	})
	return slices.Clone(commits), err
}

// Messages are the OwnCommits, with the secrets of the change's files hidden too.
func (c *Change) Messages(ctx context.Context) (shown []git.Logged, err error) {
	commits, err := c.OwnCommits(ctx)
	if len(commits) == 0 || err != nil {
		return nil, err
	}
	kept := memo.Of("messages", c.commits.store.Dirs[0], c.BaseSHA, c.DiffSHA256, memo.Input(commits), digest.JSON(c.local.values))
	if kept.Load(&shown) {
		return shown, nil
	}
	echoes, err := c.Echoes(ctx)
	if err != nil {
		return nil, err
	}
	for i := range commits {
		commits[i].Message = echoes.Mask(commits[i].Message)
	}
	kept.Save(&commits)
	return commits, nil
}

// steps lists what each of the change's own commits changed.
func (c *Change) steps(ctx context.Context) ([]git.Delta, error) {
	return c.edits.Get(func() ([]git.Delta, error) {
		head, err := c.lastCommit(ctx)
		if head == "" {
			return nil, err
		}
		return c.commits.objects.Steps(ctx, c.BaseSHA, head, maxCommits)
	})
}

// lastCommit is the newest of the change's own commits, or "".
func (c *Change) lastCommit(ctx context.Context) (head string, err error) {
	if head = c.HeadSHA; c.Snapshot {
		head, err = c.commits.objects.Parent(ctx, head)
	}
	if err != nil || head == c.BaseSHA || head == c.commits.store.EmptyTree() {
		return "", err
	}
	return head, nil
}

func masked(commits []git.Logged, echoes secret.Echoes) []git.Logged {
	for i := range commits {
		commits[i].Message = echoes.Mask(secret.MaskLog(defuse(commits[i].Message)))
	}
	return commits
}

// LineLog is the last commits, up to the base, that changed some lines.
type LineLog struct {
	// Lines are those asked for, as the base has them. A file that the change adds has none, and no commits.
	Lines   report.Location
	Commits []git.Logged
	// Shallow says that the clone's history is cut off, so that its oldest commit seems to have written all older lines.
	Shallow bool
}

// Log takes PATH or PATH:10-40, with the lines numbered as at the head, or as at the base in a deleted file.
func (c *Change) Log(ctx context.Context, target string) (LineLog, error) {
	base, lines, err := c.atBase(ctx, target)
	log := LineLog{Lines: lines, Shallow: c.commits.objects.Shallow()}
	if err != nil || base == nil {
		return log, err
	}
	commits, err := c.commits.objects.LineLog(ctx, c.BaseSHA, lines.Path, lines.StartLine, lines.EndLine, loggedCommits)
	if err != nil {
		return log, cmp.Or(ctx.Err(), fault.Errorf("git cannot follow the history of %s in this clone, which may be partial (%w)", lines.Path, err))
	}
	echoes, err := c.pastEchoes(ctx, base, commits)
	if err == nil {
		log.Commits = masked(commits, echoes)
	}
	return log, err
}

// pastEchoes knows the secrets that a file has at the base, and had on either side of each commit.
func (c *Change) pastEchoes(ctx context.Context, base *Source, commits []git.Logged) (secret.Echoes, error) {
	var versions []string
	for _, commit := range commits {
		if !strings.Contains(base.Path, "\n") { // Git takes one name from each line.
			versions = append(versions, commit.ID+":"+base.Path, commit.ID+"^:"+base.Path)
		}
	}
	values := base.Secrets()
	err := c.commits.objects.Blobs(ctx, versions, func(_ int, blob git.Blob) error {
		text := decoded(blob.Text)
		found, _ := takeOut(text, secret.Places(base.Path, text, false))
		values = append(values, found...)
		return nil
	})
	return c.echoesOf(secretsFound{values, []string{base.Text}}), err
}

// atBase finds the base's lines for a log's target. New lines stand for those that they replace or follow.
func (c *Change) atBase(ctx context.Context, target string) (*Source, report.Location, error) {
	side := report.Head
	if path, _, _, _ := splitRange(target); c.isDeleted(path) {
		side = report.Base
	}
	source, lines, err := c.Excerpt(ctx, side, target)
	file, isChanged := c.File(lines.Path)
	if err != nil || isChanged && file.Status == report.Added {
		return nil, report.Location{}, err
	}
	if isChanged && side == report.Head {
		hunks := c.HunksOf(lines.Path)
		lines.Path, lines.StartLine, lines.EndLine = cmp.Or(file.OldPath, file.Path), baseLine(hunks, lines.StartLine, false), baseLine(hunks, lines.EndLine, true)
		if source, err = c.Read(ctx, report.Base, lines.Path); err != nil {
			return nil, lines, err
		}
	}
	count := len(source.Lines())
	if count == 0 {
		return nil, report.Location{}, nil
	}
	lines.Side, lines.StartLine, lines.EndLine = report.Base, min(max(min(lines.StartLine, lines.EndLine), 1), count), min(max(lines.StartLine, lines.EndLine, 1), count)
	return source, lines, nil
}

func (c *Change) isDeleted(path string) bool {
	file, _ := c.File(path)
	return file.Status == report.Deleted
}

// baseLine numbers a line of the head as at the base. For a new line it gives the first or the last of those that its edit replaced.
func baseLine(hunks []DiffHunk, head int, last bool) int {
	shift := 0
	for _, hunk := range hunks {
		first, end := hunk.OldStart, hunk.OldStart-1
		for line := range hunk.Lines() {
			switch {
			case line.Op == '-':
				end = line.Old
			case line.New > head:
				return head + shift
			case line.Op == ' ' && line.New == head:
				return line.Old
			case line.Op == ' ':
				first, end = line.Old+1, line.Old
			case line.New == head && last:
				return end
			case line.New == head:
				return first
			}
		}
		shift += hunk.OldCount - hunk.NewCount
	}
	return head + shift
}
