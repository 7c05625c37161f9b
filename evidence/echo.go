package evidence

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Secrets lists the values that are masked in the file. They are only for EchoesWith.
func (s *Source) Secrets() []string {
	if !s.Masked() {
		return nil
	}
	values, _ := takeOut(s.raw, secret.Places(s.Path, s.raw, false))
	return values
}

// takeOut parts the values at some places from the text around them.
func takeOut(text string, places []secret.Place) (values, rest []string) {
	end := 0
	for _, at := range places {
		values, rest = append(values, strings.Clone(text[at.Start:at.End])), append(rest, text[min(end, at.Start):at.Start])
		end = max(end, at.End)
	}
	return values, append(rest, text[end:])
}

// secretsFound is the secrets of some files, and the other text of those among them that a reviewer may read.
type secretsFound struct{ values, around []string }

// echoesOf adds the work tree's secrets. It spares the words that the changed paths, the hunks, or a changed file with secrets show in any case.
func (c *Change) echoesOf(f secretsFound) secret.Echoes {
	shown := sync.OnceValue(func() string {
		paths, hunks := lists.Map(c.Files, func(f File) string { return f.Path }), lists.Map(c.Hunks, func(h DiffHunk) string { return h.Text })
		return strings.Join(slices.Concat(paths, hunks, f.around), "\n")
	})
	return secret.EchoesOf(slices.Concat(f.values, c.local.values), func(value string) bool { return !slices.Contains(c.local.known, value) && holdsWord(shown(), value) })
}

// holdsWord says whether a text has a word with no letter or digit beside it.
func holdsWord(text, word string) bool {
	for _, after, found := strings.Cut(text, word); found; _, after, found = strings.Cut(after, word) {
		last, _ := utf8.DecodeLastRuneInString(text[:len(text)-len(after)-len(word)])
		next, _ := utf8.DecodeRuneInString(after)
		if !unicode.In(last, unicode.L, unicode.N) && !unicode.In(next, unicode.L, unicode.N) {
			return true
		}
	}
	return false
}

// EchoesWith hides some values, and those on both sides of each changed file that is reviewed or is withheld as a credential.
func (c *Change) EchoesWith(ctx context.Context, others []string) (secret.Echoes, error) {
	f, err := c.secrets.Get(func() (secretsFound, error) { return c.secretsIn(ctx, c.readDeltas()) })
	return c.echoesOf(secretsFound{slices.Concat(f.values, others), f.around}), err
}

// Echoes is for what the author wrote about the change, and also hides the secrets of each version that its commits wrote or replaced.
// The diff may show none of those: a later commit removed it, or its file is excluded or outside Paths.
func (c *Change) Echoes(ctx context.Context) (secret.Echoes, error) {
	return c.echoes.Get(func() (secret.Echoes, error) {
		steps, err := c.steps(ctx)
		if err != nil {
			return secret.Echoes{}, err
		}
		steps = slices.DeleteFunc(slices.Clone(steps), func(step git.Delta) bool {
			return isMedia(step.Path()) || isLockfile(strings.ToLower(path.Base(step.Path()))) || isVendored(step.Path())
		})
		f, err := c.secretsIn(ctx, append(c.readDeltas(), steps...))
		return c.echoesOf(f), err
	})
}

// readDeltas are those of the files that are reviewed, or are withheld as credentials.
func (c *Change) readDeltas() (deltas []git.Delta) {
	for i, file := range c.Files {
		if file.Reviewable() || file.Excluded == Credential {
			deltas = append(deltas, c.deltas[i])
		}
	}
	return deltas
}

// secretsIn reads both sides of some deltas. Only their places are kept, so a later run
// searches no version again, and reads only those that have any.
func (c *Change) secretsIn(ctx context.Context, deltas []git.Delta) (f secretsFound, err error) {
	kept := func(entry git.Entry) memo.Result {
		return memo.Of("places of secrets", c.commits.store.Dirs[0], entry.ID, entry.Path)
	}
	var unread []git.Entry
	known := map[git.Entry][]secret.Place{}
	for _, delta := range deltas {
		for _, entry := range []git.Entry{delta.Old, delta.New} {
			places, isSeen := known[entry]
			if !isSeen && entry.Path != "" && entry.Mode != git.SubmoduleMode && (!kept(entry).Load(&places) || len(places) > 0) {
				unread = append(unread, entry)
			}
			known[entry] = places
		}
	}
	err = c.commits.objects.Blobs(ctx, blobIDs(unread), func(i int, blob git.Blob) error {
		if _, isStandIn := blob.StandIn(); blob.Missing || isStandIn {
			return nil
		}
		entry, text := unread[i], decoded(blob.Text)
		places := known[entry]
		if places == nil {
			places = secret.Places(entry.Path, text, IsCredential(entry.Path))
			kept(entry).Save(&places)
		}
		values, rest := takeOut(text, places)
		if f.values = append(f.values, values...); len(values) > 0 && c.isReviewed(entry) {
			f.around = append(f.around, rest...)
		}
		return nil
	})
	return f, err
}

// isReviewed says whether a version is one side of a reviewable file.
func (c *Change) isReviewed(entry git.Entry) bool {
	i, isChanged := c.index(report.Head, entry.Path)
	return isChanged && c.Files[i].Reviewable() && (entry == c.deltas[i].Old || entry == c.deltas[i].New)
}
