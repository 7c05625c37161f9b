package evidence

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// MaskedMatches lists the lines in which only a mask keeps a pattern from matching.
func (s *Source) MaskedMatches(pattern *regexp.Regexp) (numbers []int) {
	raw := s.rawLines()
	for number, masked := range s.maskedLines() {
		if pattern.MatchString(strings.TrimRight(raw[number-1], "\r\n")) && !pattern.MatchString(strings.TrimSuffix(masked, "\r")) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Secrets lists the values that are masked in the file. They are only for secret.EchoesOf.
func (s *Source) Secrets() []string {
	if !s.Masked() {
		return nil
	}
	return secret.Values(s.Path, s.raw)
}

// Secrets does the same for both sides of each changed file that is reviewed, or is withheld as a credential.
func (c *Change) Secrets(ctx context.Context) ([]string, error) {
	return c.secrets.Get(func() (values []string, err error) {
		var unread []git.Entry
		for i, file := range c.Files {
			if !file.Reviewable() && file.Excluded != Credential {
				continue
			}
			for side, entry := range map[report.Side]git.Entry{report.Base: c.deltas[i].Old, report.Head: c.deltas[i].New} {
				if source := c.heldSource(side, entry.Path); source != nil {
					values = append(values, source.Secrets()...)
				} else if entry.Path != "" && entry.Mode != git.SubmoduleMode {
					unread = append(unread, entry)
				}
			}
		}
		err = c.commits.objects.Blobs(ctx, blobIDs(unread), func(i int, blob git.Blob) error {
			values = append(values, secret.Values(unread[i].Path, decoded(blob.Text))...)
			return nil
		})
		return slices.Clip(c.withoutPathWords(values)), err
	})
}

// withoutPathWords drops the values that a changed path spells, such as a project's name used as a sample password.
// The path shows them anyway, and hiding them would spoil every text that names the file.
func (c *Change) withoutPathWords(values []string) []string {
	if len(values) == 0 {
		return values
	}
	var paths strings.Builder
	for _, file := range c.Files {
		paths.WriteString(strings.ToLower(file.Path) + "\n")
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return strings.Contains(paths.String(), strings.ToLower(value)) })
}

// Echoes hides the secrets of the change and of its commits in what its author wrote about it.
func (c *Change) Echoes(ctx context.Context) (secret.Echoes, error) {
	return c.echoes.Get(func() (secret.Echoes, error) {
		values, err := c.committedSecrets(ctx)
		if err == nil && (slices.ContainsFunc(c.Hunks, func(h DiffHunk) bool { return secret.IsMasked(h.Text) }) ||
			slices.ContainsFunc(c.Files, func(f File) bool { return f.Excluded == Credential })) {
			var shown []string
			shown, err = c.Secrets(ctx)
			values = append(values, shown...)
		}
		return secret.EchoesOf(c.withoutPathWords(values)), err
	})
}

// committedSecrets lists those of each version that the change's commits wrote or replaced.
// The diff may show none of them: a later commit removed it, or its file is excluded or outside Paths.
func (c *Change) committedSecrets(ctx context.Context) (values []string, err error) {
	steps, err := c.steps(ctx)
	if err != nil {
		return nil, err
	}
	clean := func(entry git.Entry) memo.Result {
		return memo.Of("has no secret", c.commits.store.Dirs[0], entry.ID, entry.Path)
	}
	var unread []git.Entry
	seen := map[git.Entry]bool{}
	for _, step := range steps {
		for _, entry := range []git.Entry{step.Old, step.New} {
			if !seen[entry] && mayHoldText(entry) && !isLockfile(strings.ToLower(path.Base(entry.Path))) && !isVendored(entry.Path) && !clean(entry).Load(&struct{}{}) {
				unread = append(unread, entry)
			}
			seen[entry] = true
		}
	}
	err = c.commits.objects.Blobs(ctx, blobIDs(unread), func(i int, blob git.Blob) error {
		found := secret.Values(unread[i].Path, decoded(blob.Text))
		if values = append(values, found...); found == nil && !blob.Missing {
			clean(unread[i]).Put("")
		}
		return nil
	})
	return values, err
}
