package evidence

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// attributes holds the base's .gitattributes files by their folder, which is "" or ends in a slash.
// They are read here and not by `git check-attr`, because the gate asks about every path that is served.
type attributes map[string][]attributeLine

type attributeLine struct {
	pattern glob.Pattern
	marks   marks
}

// marks are the attributes that bear on a review.
type marks struct{ filtered, generated, vendored, binary mark }

type mark uint8

const (
	unmentioned mark = iota
	set
	unset
	// reset is git's "!name", which undoes what earlier lines said.
	reset
)

func (r *Range) baseAttributes(ctx context.Context) (attributes, error) {
	return r.attributes.Get(func() (attributes, error) {
		base, err := r.tree(ctx, report.Base)
		if err != nil {
			return nil, err
		}
		var files []git.Entry
		for _, entry := range base.entries {
			if path.Base(entry.Path) == ".gitattributes" && strings.HasPrefix(entry.Mode, "100") {
				files = append(files, entry)
			}
		}
		all, macros := attributes{}, map[string][]string{"binary": {"-diff"}}
		texts := map[string]string{}
		err = r.objects.Blobs(ctx, blobIDs(files), func(i int, blob git.Blob) error {
			if blob.Missing {
				return git.MissingBlob(files[i].Path, r.BaseSHA)
			}
			texts[strings.TrimSuffix(files[i].Path, ".gitattributes")] = strings.TrimPrefix(blob.Text, byteOrderMark)
			return nil
		})
		for line := range strings.Lines(texts[""]) {
			if words := strings.Fields(line); len(words) > 0 && strings.HasPrefix(words[0], "[attr]") {
				macros[strings.TrimPrefix(words[0], "[attr]")] = words[1:]
			}
		}
		for folder, text := range texts {
			all[folder] = parseAttributes(text, macros)
		}
		return all, err
	})
}

func parseAttributes(text string, macros map[string][]string) []attributeLine {
	var lines []attributeLine
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "[attr]") {
			continue
		}
		name := strings.Fields(line)[0]
		rest := line[len(name):]
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			name, _ = strconv.Unquote(quoted)
			rest = line[len(quoted):]
		}
		var found marks
		found.apply(strings.Fields(rest), macros, map[string]bool{})
		// `git lfs track` writes a space in this way.
		pattern, err := glob.Parse(strings.ReplaceAll(name, "[[:space:]]", "[ \t]"))
		if err == nil && found != (marks{}) {
			lines = append(lines, attributeLine{pattern, found})
		}
	}
	return lines
}

func (m *marks) apply(words []string, macros map[string][]string, expanded map[string]bool) {
	for _, word := range words {
		if !expanded[word] {
			expanded[word] = true
			m.apply(macros[word], macros, expanded)
		}
		name, value, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
		state, opposite := set, unset
		if word[0] == '!' {
			state, opposite = reset, reset
		} else if word[0] == '-' || value == "false" {
			state, opposite = unset, set
		}
		switch name {
		case "filter":
			if m.filtered = state; value == "" {
				m.filtered = unset // It names no driver.
			}
		case "linguist-generated", "gitlab-generated":
			m.generated = state
		case "linguist-vendored":
			m.vendored = state
		case "diff":
			m.binary = opposite
		}
	}
}

// of applies the lines that match a file. Later lines and deeper folders win.
func (a attributes) of(file string) marks {
	var m marks
	for start := 0; len(a) > 0; {
		for _, line := range a[file[:start]] {
			if line.pattern.MatchFile(file[start:]) {
				m = line.marks.over(m)
			}
		}
		slash := strings.IndexByte(file[start:], '/')
		if slash < 0 {
			break
		}
		start += slash + 1
	}
	return m
}

func (m marks) over(earlier marks) marks {
	return marks{
		cmp.Or(m.filtered, earlier.filtered), cmp.Or(m.generated, earlier.generated),
		cmp.Or(m.vendored, earlier.vendored), cmp.Or(m.binary, earlier.binary),
	}
}

// or is what the mark says, or else what the built-in lists do.
func (m mark) or(builtIn bool) bool { return m == set || m != unset && builtIn }
