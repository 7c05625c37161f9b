package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// EditRepository replaces a folder's settings, which need not exist, with what edit makes of their text.
func EditRepository(dir string, edit func(text string) (string, error)) error {
	path := filepath.Join(dir, RepositoryFile)
	info, err := os.Lstat(path)
	var data []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case err == nil && !info.Mode().IsRegular():
		return fault.Errorf("%s is no plain file, and a review follows no link; make it one", path)
	case err == nil:
		data, err = plaintext.ReadFile(path, largestDocument)
	}
	if err != nil {
		return err
	}
	text, err := edit(string(data))
	if err != nil {
		return err
	} else if info == nil { // An atomic write would make a new file private.
		return os.WriteFile(path, []byte(text), 0o666)
	}
	return atomic.WriteFile(path, strings.NewReader(text))
}

// AddDismissals puts dismissals first in the list of a folder's settings. It only inserts text, so comments and layout stay.
func AddDismissals(dir string, added []Dismissal) error {
	if len(added) == 0 {
		return nil
	}
	return EditRepository(dir, func(text string) (string, error) {
		want, err := ParseRepository(RepositoryFile, []byte(text))
		want.Dismissed = slices.Concat(added, want.Dismissed)
		text, isSafe := edited(text, want, func(text string) string { return withDismissals(text, added) })
		if err == nil && !isSafe {
			err = fault.Errorf("the layout of %s allows no safe edit; add this by hand:\n%s", RepositoryFile, withDismissals("", added))
		}
		return text, err
	})
}

func withDismissals(text string, added []Dismissal) string {
	as := func(separator, form, between, field string) string {
		return plaintext.Join(separator, added, func(d Dismissal) string {
			var fields []string
			for _, f := range [][2]string{{"fingerprint", d.Fingerprint}, {"reason", d.Reason}, {"title", d.Title}, {"path", d.Path}, {"quote", d.Quote}} {
				if f[1] != "" {
					fields = append(fields, fmt.Sprintf(field, f[0], f[1]))
				}
			}
			return fmt.Sprintf(form, strings.Join(fields, between))
		})
	}
	if changed, isFlow := prependFlow(text, "dismissed", as(", ", "{%s}", ", ", "%q: %q")); isFlow {
		return changed
	}
	return prependBlock(text, "dismissed", as("", "- %s\n", "\n  ", "%s: %q"))
}

// WithProfile returns the text of a .qa-orch.yaml with one more entry under profiles, or with that entry
// in place of the first that it replaces. All else stays as it was written, comments too.
func WithProfile(text string, entry RequiredProfile, replaces func(RequiredProfile) bool) (string, error) {
	want, err := ParseRepository(RepositoryFile, []byte(text))
	if err != nil {
		return "", err
	}
	source := entry.Source
	if !regexp.MustCompile(`^\w[\w./:@-]*\w$`).MatchString(source) {
		source = fmt.Sprintf("%q", source)
	}
	item := "- source: " + source + "\n  sha256: " + entry.SHA256 + "\n"
	edit := func(text string) string { return prependBlock(text, "profiles", item) }
	if i := slices.IndexFunc(want.Profiles, replaces); i >= 0 {
		old := want.Profiles[i]
		want.Profiles[i], edit = entry, func(text string) string { return replaceProfile(text, old, entry) }
	} else {
		want.Profiles = slices.Insert(want.Profiles, 0, entry)
	}
	text, isSafe := edited(text, want, edit)
	if !isSafe {
		return "", fault.Errorf("%s is written in a way that cannot be edited safely; put this under profiles yourself:\n%s", RepositoryFile, indented(2, item))
	}
	return text, nil
}

func replaceProfile(text string, old, entry RequiredProfile) string {
	source := regexp.MustCompile(`(source["']?: *["']?)` + regexp.QuoteMeta(old.Source) + `(["'\s,}])`)
	text = source.ReplaceAllString(text, "${1}"+strings.ReplaceAll(entry.Source, "$", "$$")+"$2")
	return regexp.MustCompile("(?i)"+old.SHA256).ReplaceAllString(text, entry.SHA256)
}
