package lookup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

type line struct {
	path   string
	number int
}

// mentions are the lines that spell a name, and that were read as neither a use nor a definition.
// They are found with no lexer and in every kind of file, so a misreading can move a line here, but cannot lose it.
type mentions struct {
	word  string
	lines []line
	// unread are in templates, or files whose language is not read, and so may be uses. The first are shown, from files.
	unread []line
	files  map[string]*names.File
	// defining counts the lines that only define the name.
	defining int
	// searched says what the totals rest on.
	searched string
}

func (s *surroundings) mentions(ctx context.Context, q query, used map[line]bool) (m mentions, err error) {
	all, err := s.texts.Get(func() (*texts, error) { return s.readTexts(ctx) })
	if err != nil {
		return m, err
	}
	defined := map[line]bool{}
	for _, d := range s.Definitions(q.name, names.Scope{}) {
		defined[line{d.Path, d.Line}] = true
	}
	sift := func(path string, numbers []int) {
		f := s.File(path)
		isRead := f != nil && f.IsRead()
		for _, number := range numbers {
			switch at := (line{path, number}); {
			case used[at]:
			case defined[at], isRead && number <= f.Lines().Count() && f.DeclaredOn(number) == q.spelled:
				m.defining++
			case !isRead && language.For(path).Role != language.Data && !language.IsDocument(path):
				m.unread = append(m.unread, at)
			default:
				m.lines = append(m.lines, at)
			}
		}
	}
	m.word, m.searched = q.marked, s.searched(all)
	holders := lists.Set(s.Holders(q.name))
	for _, f := range all.indexed {
		if holders[f] || all.unfiltered[f] || names.IsOperator(q.name) {
			sift(f.Path, evidence.WordLines(f.Text, m.word))
		}
	}
	if err = all.rest.Find(ctx, m.word, sift); err == nil && len(m.unread) > 0 {
		m.files, err = names.Versions(ctx, s.change, report.Head, slices.Compact(lists.Map(lists.First(m.unread, shownUses), func(l line) string { return l.path })))
	}
	return m, err
}

// texts are all the text files: those that the index holds whole, and the rest.
type texts struct {
	indexed []*names.File
	// unfiltered are those that are not ASCII, where the index takes “name” with its quotes for a word.
	unfiltered map[*names.File]bool
	rest       *evidence.WordSearch
}

func (s *surroundings) readTexts(ctx context.Context) (*texts, error) {
	indexed := lists.Where(s.Files, func(f *names.File) bool { return !evidence.IsElided(f.Text) })
	unfiltered := lists.Set(lists.Where(indexed, func(f *names.File) bool { return utf8.RuneCountInString(f.Text) < len(f.Text) }))
	rest, err := s.change.NewWordSearch(ctx, func(path string) bool {
		if f := s.File(path); f != nil {
			return evidence.IsElided(f.Text)
		}
		return language.For(path).Family == ""
	})
	return &texts{indexed, unfiltered, rest}, err
}

func (s *surroundings) searched(all *texts) string {
	rest := all.rest
	parts := []string{fmt.Sprintf("files searched: %d", len(all.indexed)+rest.Files)}
	for _, unread := range []struct {
		count int
		why   string
	}{
		{s.Unread.Excluded + rest.Unread.Excluded, "vendored, generated or excluded"}, {s.Unread.Unreadable + rest.Unread.Unreadable, "unreadable"},
		{s.Unread.Missing + rest.Unread.Missing, "missing from this clone"}, {s.Distant, "far from the change"},
	} {
		if unread.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", unread.count, unread.why))
		}
	}
	return strings.Join(parts, ", and not ")
}

func (m mentions) count() int { return len(m.lines) + len(m.unread) }

func (m mentions) note() string {
	var notes []string
	if len(m.unread) > 0 {
		notes = append(notes, fmt.Sprintf("spelled on %s in templates or files whose language is not read", terminal.Count(len(m.unread), "line")))
	}
	if len(m.lines) > 0 {
		notes = append(notes, fmt.Sprintf("also spelled on %s, which search:%s shows", terminal.Count(len(m.lines), "other line"), m.word))
	}
	return strings.Join(notes, "; ")
}

// listMentions shows the lines that may be uses. Of the others, it puts last the files that do nothing by themselves.
func (a *reading) listMentions(m mentions) {
	var unshown []line
	for i, l := range m.unread {
		f, span := m.files[l.path], syntax.Span{Start: l.number, End: l.number}
		if i >= shownUses || f == nil || a.Left < listBytes/2 || evidence.IsElided(f.Text) || len(f.Lines().Text(span)) > listBytes/10 ||
			!a.Source(report.Head, l.path, f.Lines(), syntax.Spans{span}, "may be code") {
			unshown = append(unshown, l)
		}
	}
	a.List("may be code, by line", byFile(unshown), listBytes/3)
	isData := func(l line) bool { return language.For(l.path).Role == language.Data }
	data := lists.Where(m.lines, isData)
	a.List("also spelled, by line", byFile(append(slices.DeleteFunc(m.lines, isData), data...)), listBytes/3)
}

// byFile gives each file's first lines.
func byFile(lines []line) (listed []string) {
	const most = 20
	for _, group := range lists.GroupBy(lines, func(l line) string { return l.path }) {
		numbers := lists.Map(lists.First(group, most), func(l line) string { return fmt.Sprint(l.number) })
		if len(group) > most {
			numbers = append(numbers, "and more")
		}
		listed = append(listed, group[0].path+": "+strings.Join(numbers, " "))
	}
	return listed
}
