package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// A longer list of files is summed up by folder.
const (
	maxListedFiles    = 60
	maxFolders        = 30
	maxSkippedFiles   = 20
	maxSkippedFolders = 8
)

// files accounts for every changed path, by name or within a folder's count.
func (t textWriter) files() {
	rows := lists.Map(fileRows(lists.Where(t.Files, (*file).Reviewable), maxListedFiles, maxFolders), reviewableRow)
	skipped := t.skippedFiles()
	slices.SortStableFunc(skipped, func(a, b *file) int { return strings.Compare(a.State(), b.State()) })
	for _, reason := range groupBy(skipped, (*file).Reason) {
		style := terminal.Dim
		if reason.members[0].Unreadable != "" {
			style = terminal.Yellow
		}
		for _, g := range fileRows(reason.members, maxSkippedFiles, maxSkippedFolders) {
			name := g.members[0].Name()
			if len(g.members) > 1 {
				name = fmt.Sprintf("%s (%s)", g.name, terminal.Count(len(g.members), "file"))
			}
			rows = append(rows, []any{style.Of(g.members[0].State()), style.Of(reason.name), name})
		}
	}
	if len(rows) > 0 {
		t.Printf("\n")
		t.Table("  ", rows)
	}
}

func reviewableRow(g group[*file]) []any {
	var size string
	if added, deleted := lineCounts(g.members); added+deleted > 0 {
		size = fmt.Sprintf("+%d -%d", added, deleted)
	}
	if len(g.members) > 1 {
		return []any{terminal.Count(len(g.members), "file"), terminal.Dim.Of(size), g.name}
	}
	return []any{g.members[0].Change(), terminal.Dim.Of(size), g.members[0].Name()}
}

// Name is a file's path, with its old one if it has moved, or with a submodule's commits.
func (f *file) Name() string {
	if f.OldPath != "" && f.OldPath != f.Path {
		return f.OldPath + " -> " + f.Path
	}
	if f.OldCommit != "" && f.NewCommit != "" {
		return fmt.Sprintf("%s (%.7s..%.7s)", f.Path, f.OldCommit, f.NewCommit)
	}
	return f.Path
}

// Change says what happened to a file.
func (f *file) Change() string {
	if f.Status == report.Modified && f.OldMode != f.NewMode {
		return "modified, mode " + f.NewMode
	}
	return cmp.Or(words(string(f.Status)), "changed")
}

// fileRows gives each file a row of its own, unless there are more than named.
func fileRows(files []*file, named, folders int) []group[*file] {
	if len(files) <= named {
		return groupBy(files, func(f *file) string { return f.Path })
	}
	return byFolder(files, folders)
}

// byFolder sorts files into at most limit groups. From the root down, it opens the fullest folder while there is room.
func byFolder(files []*file, limit int) []group[*file] {
	groups := openFolder(group[*file]{members: files})
	if len(groups) > limit {
		slices.SortStableFunc(groups, func(a, b group[*file]) int { return len(b.members) - len(a.members) })
		rest := group[*file]{name: "elsewhere"}
		for _, g := range groups[limit-1:] {
			rest.members = append(rest.members, g.members...)
		}
		return append(groups[:limit-1], rest)
	}
	for {
		fullest := -1
		for i, g := range groups {
			if strings.HasSuffix(g.name, "/") && (fullest < 0 || len(g.members) > len(groups[fullest].members)) {
				fullest = i
			}
		}
		if fullest < 0 {
			return groups
		}
		parts := openFolder(groups[fullest])
		if len(groups)-1+len(parts) > limit {
			return groups
		}
		groups = slices.Replace(groups, fullest, fullest+1, parts...)
	}
}

// openFolder splits a folder into its subfolders, and "*" for the files directly in it.
func openFolder(folder group[*file]) []group[*file] {
	return groupBy(folder.members, func(f *file) string {
		if sub, _, deeper := strings.Cut(f.Path[len(folder.name):], "/"); deeper {
			return f.Path[:len(folder.name)+len(sub)+1]
		}
		return cmp.Or(folder.name, "./") + "*"
	})
}
