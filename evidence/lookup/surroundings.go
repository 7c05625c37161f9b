package lookup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// surroundings is the index of the head, with what ties a result to the change.
type surroundings struct {
	*names.Index
	changed []*names.File
	hunks   map[string][]syntax.Span
	// used holds the first few uses of each name on changed lines, and words those that are more than a local variable.
	used   map[string][]names.Use
	words  []string
	change *evidence.Change
	texts  lazy.Value[*texts]
}

func (r *Reader) surroundings(ctx context.Context) (*surroundings, error) {
	return r.index.Get(func() (*surroundings, error) {
		index, err := names.Open(ctx, r.change, func(string) bool { return true }, names.LookupFiles)
		if err != nil {
			return nil, err
		}
		s := &surroundings{Index: index, change: r.change, hunks: map[string][]syntax.Span{}, used: map[string][]names.Use{}}
		for _, file := range r.change.Files {
			if f := index.File(file.Path); f != nil && file.Hunks > 0 {
				s.add(f, r.change.HunksOf(file.Path))
			}
		}
		return s, nil
	})
}

// query is what def: or uses: asks for. Its name is a word of the index, which is spelled whole, and has its marks only as it is written.
type query struct {
	owner, name, spelled, written string
	// marked is the name whose lines are counted: spelled, with the marks that make it another name.
	marked string
	// outer holds the words before the owner.
	outer []string
}

var plainWord, lastName = lazy.Regexp(`[\pL\pN_]+`), lazy.Regexp(`[#@~]?[\pL\pN_]+[?!]?$`)

// oddName finds a name that is more than a word, as $q, a$b and `adds two` are, with the owner before it.
var oddName = lazy.Regexp("(?:([\\w$]+)(?:\\.|::|->))?(`[^`]*[^`\\w.:#()][^`]*`|[\\w$]*\\$[\\w$]*)(?:\\(.*\\))?$")

func (q query) isPhrase() bool { return q.spelled != q.name && strings.HasPrefix(q.written, "`") }

// seek reads a query, and opens the index for it.
func (r *Reader) seek(ctx context.Context, target string) (s *surroundings, q query, err error) {
	if q.owner, q.name, err = evidence.SplitName(target); err != nil {
		return nil, q, err
	}
	if s, err = r.surroundings(ctx); err != nil {
		return nil, q, err
	}
	q.spelled = q.name
	if odd := oddName().FindStringSubmatch(strings.TrimSpace(target)); odd != nil && !names.IsOperator(odd[2]) {
		_, owner, _ := evidence.SplitName(odd[1])
		if owner == "this" || owner == "self" {
			owner = ""
		}
		return s, query{owner, names.Key(odd[2]), names.Spelling(odd[2]), odd[2], names.Spelling(odd[2]), nil}, nil
	}
	words := plainWord().FindAllString(target, -1)
	q.outer = words[:max(0, slices.Index(words, q.owner))]
	// Cart#total and #total are also how documents name any method, so the mark counts only where a private name has it.
	private := "#" + q.name
	isPrivate := strings.Contains("."+strings.TrimSpace(target), "."+private) &&
		slices.ContainsFunc(s.Definitions(q.name, names.Scope{}), func(d names.Definition) bool { return d.Name == private })
	if q.written = strings.ReplaceAll(target, "#", "."); isPrivate {
		q.written = private
	} else if names.Spelling(q.written) != q.name { // Arguments follow it.
		q.written = q.name
	}
	q.marked = cmp.Or(lastName().FindString(q.written), q.name)
	hasMarks := func(f *names.File) bool { return f.Language.MarkedNames && f.Mentions(q.name) }
	if names.Key(q.marked) != q.name || strings.ContainsAny(q.marked, "@?") && !slices.ContainsFunc(s.Holders(q.name), hasMarks) {
		q.marked = q.name // Elsewhere they mark a decorator or what is optional.
	}
	return s, q, nil
}

// Prepare starts on the index of a repository so large that the packet's has left files out, and does not wait.
// A reviewer reads for far longer than that takes, so its first def: finds the work done.
func (r *Reader) Prepare(ctx context.Context) {
	r.preparing.Do(func() {
		if paths, _ := r.change.HeadPaths(ctx); len(paths) > names.PacketFiles {
			go r.surroundings(context.WithoutCancel(ctx)) //nolint:errcheck // A look-up tries again, and tells.
		}
	})
}

func (s *surroundings) add(f *names.File, hunks []evidence.DiffHunk) {
	const mostFiles, mostUses, mostWords = 50, 3, 200
	if len(s.changed) == mostFiles {
		return
	}
	s.changed = append(s.changed, f)
	for _, hunk := range hunks {
		span := pack.HeadSpan(hunk)
		s.hunks[f.Path] = append(s.hunks[f.Path], span)
		for _, edited := range f.Outline().Enclosing(span) { // Its calls are what a long caller is read for.
			if name := names.Key(edited.Name); name != "" && len(s.words) < mostWords && !slices.Contains(s.words, name) {
				s.words = append(s.words, name)
			}
		}
		for _, use := range f.UsesOn(span) {
			if (use.Qualifier != "" || use.Access == names.Call || names.Distinctive(use.Name)) && len(s.words) < mostWords && !slices.Contains(s.words, use.Name) {
				s.words = append(s.words, use.Name)
			}
			if len(s.used[use.Name]) < mostUses {
				s.used[use.Name] = append(s.used[use.Name], use)
			}
		}
	}
}

// nearness gives a file's to the nearest changed one, and remembers it. Tests and generated code come after all else.
func (s *surroundings) nearness() func(*names.File) int {
	known := map[*names.File]int{}
	return func(f *names.File) int {
		nearness, isKnown := known[f]
		if isKnown {
			return nearness
		}
		for _, changed := range s.changed {
			nearness = max(nearness, changed.Nearness(f))
		}
		if f.Test || f.Generated {
			nearness -= 2000
		}
		known[f] = nearness
		return nearness
	}
}
