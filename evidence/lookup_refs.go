package evidence

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// LookupForms lists, for an error, the refs that git can answer.
const LookupForms = "def:NAME, uses:NAME, outline:PATH, files:GLOB, log:PATH:10-40, head:PATH:10-40, base:PATH:5-9, diff:PATH or search:LITERAL"

// citeLookup digests the facts in git on which a look-up rests, and not its answer, which a later release may rank otherwise.
func (c *Change) citeLookup(ctx context.Context, scheme, target string) (Record, error) {
	record := Record{Kind: OtherRecord, Revision: c.HeadSHA}
	switch scheme {
	case "search", "def", "uses":
		literal, err := SearchedFor(scheme, target)
		if err != nil {
			return record, err
		}
		matches, err := c.Search(ctx, literal)
		if err != nil {
			return record, err
		}
		record.SHA256 = matches.sha256
	case "outline":
		source, err := c.Read(ctx, report.Head, target)
		if err != nil {
			return record, err
		}
		record.SHA256, record.Path = source.Record(0, 0).SHA256, target
	case "files":
		paths, err := c.Glob(ctx, target)
		record.SHA256 = digest.Bytes(strings.Join(paths, "\x00"))
		return record, err
	default: // The base's id binds its history, of which a shallow clone has less.
		base, lines, err := c.atBase(ctx, target)
		if record.Revision, record.SHA256 = c.BaseSHA, digest.Bytes(""); base != nil {
			record.SHA256, record.Path = base.Record(lines.StartLine, lines.EndLine).SHA256, lines.Path
		}
		return record, err
	}
	return record, nil
}

// SearchedFor is the literal on whose matches the record of a search:, def: or uses: rests.
func SearchedFor(scheme, target string) (literal string, err error) {
	if literal = target; scheme != "search" {
		_, literal, err = SplitName(target)
	}
	return literal, err
}

// operatorName matches []=, Vector#+ and Vector::operator==(other).
var operatorName = sync.OnceValue(func() *regexp.Regexp {
	const signs = `\[\]=?|[-+*/%<>=!~^&|]{1,3}`
	return regexp.MustCompile(`^(?:(?:\w+::)*(\w+)(?:\.|::|#))?(?:operator *(\(\)|` + signs + `)|(` + signs + `))@?(?:\(.*\))?$`)
})

// SplitName reads NAME, Type.member or Type::member, as any language writes them. Arguments are passed over.
// The name of an operator is its signs.
func SplitName(target string) (owner, name string, err error) {
	written := strings.TrimSpace(target)
	if match := operatorName().FindStringSubmatch(written); match != nil && len(target) <= 200 {
		return match[1], match[2] + match[3], nil
	}
	// Brackets before a member are not its arguments, as in web.(*App).Start and app().start.
	if i := strings.LastIndexByte(written, '('); i > 0 && !strings.Contains(written[i:], ").") {
		written = written[:i]
	}
	if from, to := strings.IndexAny(written, "<["), strings.LastIndexAny(written, ">]"); 0 < from && from < to {
		written = written[:from] + written[to+1:]
	}
	for _, word := range lex.Words(written) {
		if word != "prototype" || name == "" {
			owner, name = name, word
		}
	}
	if name == "" || len(target) > 200 || strings.ContainsAny(target, "/\r\n") {
		return "", "", fault.Errorf("%.200q is not a name; write NAME, Type.member or Type::member", target)
	}
	if strings.Contains(strings.ReplaceAll(written, "->", "."), "-") && !strings.Contains(target, "`") { // Its last word would find only namesakes.
		return "", "", fault.Errorf("%.200q has a hyphen, as no indexed name does; use search:%.200s", target, target)
	}
	if owner == "self" || owner == "this" {
		owner = ""
	}
	return owner, name, nil
}

// Glob lists the head's paths that a pattern, as in .gitignore, matches.
func (c *Change) Glob(ctx context.Context, pattern string) ([]string, error) {
	if strings.TrimSpace(pattern) == "" || len(pattern) > 200 {
		return nil, fault.Errorf("files takes a glob of up to 200 bytes, such as files:src/**/*.py")
	}
	set, err := glob.Compile([]string{pattern})
	if err != nil {
		return nil, err
	}
	paths, err := c.HeadPaths(ctx)
	return slices.DeleteFunc(paths, func(path string) bool { return !set.Match(path) }), err
}

// Excerpt reads PATH, PATH:10 or PATH:10-40, and returns the file with those of the lines that it has.
func (c *Change) Excerpt(ctx context.Context, side report.Side, target string) (*Source, report.Location, error) {
	path, first, last, hasRange, err := c.splitTarget(ctx, side, target)
	if err != nil {
		return nil, report.Location{}, err
	}
	source, err := c.Read(ctx, side, path)
	if err != nil {
		return nil, report.Location{}, err
	}
	count := len(source.Lines())
	if !hasRange {
		last = count
	} else if last < max(first, 1) || first > count {
		err = fault.Errorf("%s has %d lines at %s; give a rising range within them", path, count, side)
	}
	return source, report.Location{Path: path, Side: side, StartLine: max(first, 1), EndLine: min(last, count)}, err
}
