package sdk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// ErrPending is the error of a look-up that the host has yet to answer. Return it as any other:
// what the check found so far is dropped, and it runs again from its start with the answer.
var ErrPending = errors.New("the host has yet to answer")

// Call is a check's way to the repository. For a unit test, make one with a Resolve.
type Call struct {
	// Rules are those of the repository that match the files.
	Rules []report.Rule
	// RawSettings is what Settings reads.
	RawSettings json.RawMessage
	// Resolve answers a ref, or returns false if it cannot yet.
	Resolve func(ref string) (Answer, bool)

	pending  []string
	matchers map[matcherKey]compiled
	index    *match.Index
	indexed  string
}

// Settings fills a struct from the repository's settings for the profile. Fields that they leave out keep their values.
func (c *Call) Settings(into any) error {
	if len(c.RawSettings) == 0 {
		return nil
	}
	return json.Unmarshal(c.RawSettings, into)
}

// Lookup asks the host for a ref, such as def:NAME, uses:NAME, files:GLOB or head:PATH. A check is
// run again at most four times, so in a loop, ask for all that you need before you return ErrPending.
func (c *Call) Lookup(ref string) (Answer, error) {
	answer, isAnswered := c.Resolve(ref)
	switch {
	case !isAnswered:
		c.pending = append(c.pending, ref)
		return answer, ErrPending
	case answer.Error != "":
		return answer, fmt.Errorf("%.200s: %s", ref, answer.Error)
	}
	return answer, nil
}

// Base is a changed file's text before the change, which is empty for an added one.
func (c *Call) Base(file report.File) (string, error) {
	if file.Status == report.Added {
		return "", nil
	}
	answer, err := c.Lookup("base:" + cmp.Or(file.OldPath, file.Path))
	return answer.Text, err
}

// Tree is the syntax tree of any file at the head.
func (c *Call) Tree(path string) (tree.Node, error) { return c.tree("tree:"+path, path) }

// Parse is the syntax tree of any code, such as a file's Base.
func (c *Call) Parse(language, code string) (tree.Node, error) {
	return c.tree("parse:"+language+":"+code, "")
}

func (c *Call) tree(ref, path string) (tree.Node, error) {
	answer, err := c.Lookup(ref)
	if err != nil {
		return tree.Node{}, err
	}
	return tree.Read(answer.Tree, answer.Text).In(path), nil
}

type matcherKey struct {
	match    *report.Match
	language string
}

type compiled struct {
	*match.Matcher
	err error
}

// Matcher compiles a match for a language, once for each m.
func (c *Call) Matcher(m *report.Match, language string) (*match.Matcher, error) {
	key := matcherKey{m, language}
	result, known := c.matchers[key]
	if !known {
		result.Matcher, result.err = match.Compile(*m, language, c.Parse)
		if c.matchers == nil {
			c.matchers = map[matcherKey]compiled{}
		}
		c.matchers[key] = result
	} else if errors.Is(result.err, ErrPending) {
		c.pending = append(c.pending, "") // The refs have been asked for, and this file waits for them too.
	}
	return result.Matcher, result.err
}

// Find returns the matches in a changed file that hold an added line, had lines cut out of them, or are not in the base.
// It finds none in a language that the host does not parse.
func (c *Call) Find(file report.File, m *report.Match) ([]match.Found, error) {
	language := match.Dialect(nil, file)
	if language == "" || !Edited(file) {
		return nil, nil
	}
	matcher, err := c.Matcher(m, language)
	index, treeErr := c.Index(file)
	if err = cmp.Or(treeErr, err); err != nil {
		return nil, err
	}
	return matcher.Find(index), nil
}

// Index is a changed file, in which a matcher finds what Find would.
func (c *Call) Index(file report.File) (*match.Index, error) {
	if c.index != nil && c.indexed == file.Path {
		return c.index, nil
	}
	root, err := c.Tree(file.Path)
	if err != nil {
		return nil, err
	}
	c.index, c.indexed = match.NewIndex(root), file.Path
	if file.Status != report.Added {
		c.compareWithBase(c.index, file, root.Source())
	}
	return c.index, nil
}

// SignalAt makes a signal whose range is a node. After a masked value the columns are unknown, so it then has whole lines.
func SignalAt(n tree.Node, ruleID string, level report.Level, message string) report.Signal {
	s := report.Signal{RuleID: ruleID, Level: level, Path: n.Path(), Side: report.Head, Message: message}
	s.Line, s.Column = n.Position(n.Start())
	s.EndLine, s.EndColumn = n.Position(n.Start() + len(strings.TrimRight(n.Text(), "\r\n")))
	for _, end := range []int{n.Start(), n.End()} {
		if before := n.Source()[:end]; mask.In(before[strings.LastIndexByte(before, '\n')+1:]) {
			s.Column, s.EndColumn = 0, 0
		}
	}
	return s
}
