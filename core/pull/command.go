package pull

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/forge"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

const maxReason = 500

// heed applies a comment that starts with "/qa-orch dismiss", or notes why it cannot.
// The commands are read anew by every run, so deleting one takes it back.
func (p *pull) heed(ctx context.Context, g *page, comment forge.Comment) error {
	words := strings.Fields(comment.Body)
	if len(words) < 2 || !strings.EqualFold(words[0], "/"+forge.Name) || !strings.EqualFold(words[1], "dismiss") {
		return nil
	}
	key := fmt.Sprint(comment.Thread, "/", comment.ID)
	fingerprint, reason := g.subjectOf(comment, words[2:])
	var (
		why string
		err error
	)
	// A command that was once heeded stays as it was then.
	first := g.state.Waived[key]
	mayWrite := first != "" && (fingerprint == "" || sameID(first, fingerprint))
	if mayWrite {
		fingerprint = first
	} else {
		mayWrite, err = p.mayWrite(ctx, comment.Author)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		why = fmt.Sprintf("their access could not be checked: %v", brief(err))
	case !mayWrite:
		why = "they may not write to the repository"
	case fingerprint == "":
		why = "it names no finding; reply in the finding's thread, or put its id before the reason"
	case len(reason) == 0:
		why = "it gives no reason"
	case isRequirement(fingerprint):
		g.waived[key], g.retired = fingerprint, append(g.retired, fingerprint)
		return nil
	default:
		g.waived[key] = fingerprint
		if meant, known := g.state.Meant[key]; known && meant.Fingerprint == fingerprint {
			g.meant[key] = meant
		} else if f := byID(g.findings(), fingerprint); f != nil {
			meant = f.AsDismissed()
			meant.Fingerprint = fingerprint
			g.meant[key] = meant
		}
		g.dismissals.Add(fingerprint, "", fmt.Sprintf("Dismissed by %s: %s", comment.Author.Name, plaintext.Clip(secret.MaskProse(strings.Join(reason, " ")), maxReason)))
		return nil
	}
	if note := fmt.Sprintf("A dismissal by %s: %s.", comment.Author.Name, why); !slices.Contains(g.unheeded, note) {
		g.unheeded = append(g.unheeded, note)
	}
	return nil
}

// subjectOf finds what a command is about: what its first word names, or else its thread's finding.
func (g *page) subjectOf(comment forge.Comment, words []string) (fingerprint string, reason []string) {
	if len(words) > 0 && isRequirement(words[0]) {
		return words[0], words[1:]
	}
	if len(words) > 0 && isID(words[0]) {
		id := strings.ToLower(strings.Trim(words[0], "`:"))
		known := lists.Map(g.findings(), func(f review.Finding) string { return f.Fingerprint })
		for _, s := range g.state.Signals {
			known = append(known, s.Fingerprint)
		}
		for _, t := range g.all {
			known = append(known, t.Fingerprint)
		}
		if len(id) == review.FingerprintLength {
			return id, words[1:]
		} else if i := slices.IndexFunc(known, func(fingerprint string) bool { return sameID(fingerprint, id) }); i >= 0 {
			return known[i], words[1:]
		} else if comment.Thread == "" {
			return "", words[1:]
		}
	}
	for _, t := range g.all {
		if t.Thread == comment.Thread {
			return t.Fingerprint, words
		}
	}
	return "", words
}

func isRequirement(word string) bool { return strings.HasPrefix(word, "req:") }

func isID(word string) bool {
	id := strings.ToLower(strings.Trim(word, "`:"))
	return (len(id) == review.IDLength || len(id) == review.FingerprintLength) && strings.Trim(id, "0123456789abcdef") == ""
}

func (p *pull) mayWrite(ctx context.Context, account forge.Account) (may bool, err error) {
	may, known := p.writers[account.ID]
	if !known {
		if may, err = p.forge.MayWrite(ctx, account); err == nil {
			p.writers[account.ID] = may
		}
	}
	return may, err
}
