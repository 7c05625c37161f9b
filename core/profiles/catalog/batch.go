package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The most that a request of several files holds of hunks, and of whole files. Each is large enough to repay
// an instance's start, and small enough to spread a large change over the processors, well within a call's limits.
const (
	hunkBytes   = 512 << 10
	sourceBytes = 1 << 20
)

type rule struct {
	report.Rule
	paths glob.Set
}

func compileRules(rules []report.Rule) ([]rule, error) {
	compiled := make([]rule, len(rules))
	for i, r := range rules {
		paths, err := glob.Compile(r.Paths)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", r.ID, err)
		}
		compiled[i] = rule{r, paths}
	}
	return compiled, nil
}

func (r rule) matches(file report.File) bool {
	return match.Applies(r.Rule, file) && r.paths.Match(file.Path)
}

// A batch is files that all match the same profiles and rules, so that no guest needs globs.
type batch struct {
	profiles []string
	rules    []report.Rule
	files    []report.File
	// whole says that the files are all those of a profile that wants the change, and stay together.
	whole, wantsSource bool

	// refs are what the module has asked for, in as many rounds.
	refs  []string
	round int
	// texts are the files that the batch needs.
	texts map[version]string
}

// version is one side of a file.
type version struct {
	side report.Side
	path string
}

// batches between them hold each file that matches a profile.
func (c *check) batches() (batches []batch) {
	var groups []*batch
	byKey := map[string]*batch{}
	for _, file := range c.Files {
		file.Hunks = unmarked(file.Hunks)
		if b, key := c.batchFor(file); len(b.profiles) > 0 {
			if byKey[key] == nil {
				byKey[key], groups = b, append(groups, b)
			}
			byKey[key].files = append(byKey[key].files, file)
		}
	}
	for _, group := range groups {
		batches = append(batches, group.split(hunkBytes)...)
	}
	for _, profile := range c.profiles {
		if b := c.wholeBatch(profile); len(b.files) > 0 {
			batches = append(batches, b)
		}
	}
	return batches
}

// byteOrderMark reaches no module, in a hunk or in a file, so that no check has to look past one.
const byteOrderMark = "\ufeff"

func unmarked(hunks []report.Hunk) []report.Hunk {
	if len(hunks) > 0 && hunks[0].NewStart <= 1 && strings.Contains(hunks[0].Text, byteOrderMark) {
		hunks = slices.Clone(hunks)
		hunks[0].Text = markedLine().ReplaceAllString(hunks[0].Text, "$1")
	}
	return listed(hunks)
}

var markedLine = lazy.Regexp(`(?m)^(.)` + byteOrderMark)

// batchFor returns an empty batch for a file, and a key that is equal for files that can share one.
func (c *check) batchFor(file report.File) (*batch, string) {
	b := &batch{}
	var ruleIDs []string
	for _, profile := range c.profiles {
		if !profile.WantsChange && profile.Matches(file.Path) {
			b.profiles, b.wantsSource = append(b.profiles, profile.ID), b.wantsSource || profile.WantsSource
		}
	}
	for _, r := range c.rules {
		// The built-in module has no use for advice, and each further rule can split a batch.
		if (r.Pattern != "" || r.Match != nil || !c.module.builtIn) && r.matches(file) {
			b.rules, ruleIDs = append(b.rules, r.Rule), append(ruleIDs, r.ID)
		}
	}
	return b, strings.Join(slices.Concat(b.profiles, []string{""}, ruleIDs), "\n")
}

func (c *check) wholeBatch(profile Profile) batch {
	b := batch{profiles: []string{profile.ID}, whole: true, wantsSource: profile.WantsSource}
	if !profile.WantsChange {
		return b
	}
	for _, file := range slices.Concat(c.Files, c.Excluded) {
		if profile.Matches(file.Path) {
			file.Hunks = unmarked(file.Hunks)
			b.files = append(b.files, file)
		}
	}
	for _, r := range c.rules {
		if slices.ContainsFunc(b.files, r.matches) {
			b.rules = append(b.rules, r.Rule)
		}
	}
	return b
}

func (b batch) split(limit int) (parts []batch) {
	const overhead = 64
	start, size := 0, 0
	for i, file := range b.files {
		more := overhead + len(file.Path) + len(b.texts[headOf(file)]) + len(b.texts[baseOf(file)])
		for _, hunk := range file.Hunks {
			more += overhead + len(hunk.Text)
		}
		if size += more; size > limit && i > start && !b.whole {
			parts, start, size = append(parts, b.with(b.files[start:i])), i, more
		}
	}
	return append(parts, b.with(b.files[start:]))
}

// with returns the batch for some of its files, without the refs of the others.
func (b batch) with(files []report.File) batch {
	if len(b.refs) > 0 && len(files) < len(b.files) {
		all, kept := versionsOf(b.files), versionsOf(files)
		b.refs = slices.DeleteFunc(slices.Clone(b.refs), func(ref string) bool {
			v, isFile := fileOf(ref)
			return isFile && all[v] && !kept[v]
		})
	}
	b.files = files
	return b
}

// next is the batch for the call that a reply asks for.
func (b batch) next(r reply) (batch, error) {
	if b.round++; b.round > mostRounds {
		return b, fmt.Errorf("still needs %.100q after %d rounds of look-ups", r.Lookups[0], mostRounds)
	}
	if len(r.Again) > 0 && !b.whole {
		again := slices.Compact(slices.Sorted(slices.Values(r.Again)))
		b = b.with(slices.DeleteFunc(slices.Clone(b.files), func(file report.File) bool {
			_, found := slices.BinarySearch(again, file.Path)
			return !found
		}))
		if len(b.files) < len(again) {
			return b, errors.New("asked again for a file that it was not sent")
		}
	}
	b.refs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.refs, r.Lookups))))
	return b, nil
}

// read gets all the files that the batch needs, with one call for each side.
func (b batch) read(ctx context.Context, source Source) (map[version]string, error) {
	paths := map[report.Side][]string{}
	for _, file := range b.files {
		if b.wantsSource && hasSource(file) {
			paths[report.Head] = append(paths[report.Head], file.Path)
		}
	}
	for _, ref := range b.refs {
		if v, isFile := fileOf(ref); isFile {
			paths[v.side] = append(paths[v.side], v.path)
		}
	}
	texts := map[version]string{}
	for side, wanted := range paths {
		found, err := source.Texts(ctx, side, slices.Compact(slices.Sorted(slices.Values(wanted))))
		if err != nil {
			return nil, err
		}
		for path, text := range found {
			texts[version{side, path}] = strings.TrimPrefix(text, byteOrderMark)
		}
	}
	return texts, nil
}

func headOf(file report.File) version { return version{report.Head, file.Path} }
func baseOf(file report.File) version { return version{report.Base, cmp.Or(file.OldPath, file.Path)} }

func versionsOf(files []report.File) map[version]bool {
	versions := map[version]bool{}
	for _, file := range files {
		versions[headOf(file)], versions[baseOf(file)] = true, true
	}
	return versions
}

// hasSource is false for a deleted file, and for one whose text no module may see, which has no hunks.
func hasSource(file report.File) bool { return file.Status != report.Deleted && len(file.Hunks) > 0 }
