// Package export writes a review for people and for other tools.
//
// Every format carries fingerprints, says when a review was partial or had no model,
// and keeps text from a repository or a model inert.
package export

import (
	"io"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

const toolName = "qa-orch"

type format struct {
	name  string
	write func(io.Writer, *document) error
}

var formats = []format{
	{"text", writeText},
	{"json", writeReview},
	{"markdown", writeMarkdown},
	{"html", writeHTML},
	{"sarif", writeSARIF},
	{"rdjson", writeRDJSON},
	{"github", writeGitHub},
	{"github-annotations", writeAnnotations},
	{"gitlab", writeGitLab},
}

// Formats lists the names that Write takes, the default first.
func Formats() []string { return lists.Map(formats, func(f format) string { return f.name }) }

// Check refuses an unknown format, so that a caller can fail before it runs a review.
func Check(name string) error {
	if names := Formats(); !slices.Contains(names, name) {
		return fault.Errorf("unknown format %q; the nearest is %q, and the formats are %s",
			name, fault.Nearest(name, names, 1)[0], strings.Join(names, ", "))
	}
	return nil
}

// Write writes r in the named format. hunks are the reviewable hunks with their masked text,
// or nil where the repository is out of reach: html then shows no diff, and text no line under a signal.
func Write(w io.Writer, name string, r *review.Review, hunks []evidence.DiffHunk) error {
	if err := Check(name); err != nil {
		return err
	}
	return formats[slices.Index(Formats(), name)].write(w, newDocument(r, hunks))
}
