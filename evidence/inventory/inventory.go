// Package inventory describes a commit: its languages, test frameworks, test commands and tests.
// It reads committed objects only, and runs nothing.
package inventory

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Inventory is what a commit's files say about it.
type Inventory struct {
	Commit string `json:"commit"`
	// Cached says that the same files had been read before.
	Cached bool `json:"cached"`
	// Files counts all paths, also those in no known language.
	Files      int             `json:"files"`
	Unread     evidence.Unread `json:"unread"`
	Languages  []LanguageShare `json:"languages"`
	Frameworks []Framework     `json:"test_frameworks"`
	Commands   []Command       `json:"test_commands"`
	TestFiles  []TestFile      `json:"test_inventory"`
}

// LanguageShare counts the files of one language. Excluded files, such as vendored ones, are not counted.
type LanguageShare struct {
	Name      string `json:"language"`
	Files     int    `json:"files"`
	Lines     int    `json:"lines"`
	TestFiles int    `json:"test_files"`
	Tests     int    `json:"tests"`
}

// TestFile is a file that holds tests, or is named as if it did.
type TestFile struct {
	Path     string `json:"path"`
	Language string `json:"language"`
	// Tests counts test cases as written, before any parameters. It is null where they cannot be counted.
	Tests *int `json:"tests"`
}

// facts are what one file adds to an inventory.
type facts struct {
	path, language string
	lines          int
	test           *TestFile
	frameworks     []Framework
	commands       []Command
}

// Read profiles the head of a change.
func Read(ctx context.Context, change *evidence.Change) (*Inventory, error) {
	paths, err := change.HeadPaths(ctx)
	if err != nil {
		return nil, err
	}
	present := lists.Set(paths)
	var all []facts
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	wanted := func(path string) bool { return language.Of(path) != "" || isManifest(path) || isScript(path) }
	unread, err := change.Walk(ctx, wanted, func(source *evidence.Source) error {
		group.Go(func() error {
			found := factsOf(source.Path, source.Text, present)
			mutex.Lock()
			defer mutex.Unlock()
			all = append(all, found)
			return nil
		})
		return nil
	})
	if err = cmp.Or(group.Wait(), err); err != nil {
		return nil, err
	}
	inventory := summarize(all)
	inventory.Commit, inventory.Files, inventory.Unread = change.HeadSHA, len(paths), unread
	return inventory, nil
}

func factsOf(path, text string, present map[string]bool) facts {
	found := facts{path: path, language: language.Of(path), lines: syntax.NewLines(text).Count()}
	found.test = testFile(path, found.language, text)
	if found.test != nil || isManifest(path) {
		found.frameworks = frameworksIn(path, text)
	}
	if !language.IsTest(path) || isManifest(path) && !strings.Contains(path, "testdata/") {
		found.commands = commandsIn(path, text, present)
	}
	return found
}

// testFile is nil for a file that is known to hold no tests, such as a helper.
func testFile(path, name, text string) *TestFile {
	count := 0
	switch row := language.For(path); {
	case weaktests.Covers(path):
		outline := syntax.Parse(path, text, syntax.Options{Tests: true})
		if outline.Unparsed != "" {
			return &TestFile{Path: path, Language: name}
		}
		tests, _ := weaktests.File(path, text, outline)
		count = len(tests)
	case row.TestMarks != nil && (row.InlineTests || language.IsTest(path)):
		count = countMarks(text, row.TestMarks...)
	case !language.IsTest(path), !row.IsSource(), row.Family == "go":
	default:
		return &TestFile{Path: path, Language: name}
	}
	if count == 0 {
		return nil
	}
	return &TestFile{path, name, &count}
}

// countMarks counts the declarations that begin with a mark. Marks with no "{" between them are of one declaration.
func countMarks(text string, marks ...string) int {
	count, open := 0, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isMark := func(mark string) bool {
			rest, found := strings.CutPrefix(line, mark)
			return found && (mark[0] != '@' || rest == "" || !lex.IsNameByte(rest[0]))
		}
		if !open && slices.ContainsFunc(marks, isMark) {
			count, open = count+1, true
		}
		open = open && (!strings.Contains(line, "{") || strings.HasPrefix(line, "@") && strings.HasSuffix(line, ")"))
	}
	return count
}

func summarize(all []facts) *Inventory {
	// The shallowest file speaks first for a framework or a command.
	slices.SortFunc(all, func(a, b facts) int {
		return cmp.Or(strings.Count(a.path, "/")-strings.Count(b.path, "/"), cmp.Compare(a.path, b.path))
	})
	inventory := &Inventory{Languages: []LanguageShare{}, Frameworks: []Framework{}, Commands: []Command{}, TestFiles: []TestFile{}}
	languages := map[string]LanguageShare{}
	seen := map[Command]bool{}
	for _, found := range all {
		counts := languages[found.language]
		counts.Name, counts.Files, counts.Lines = found.language, counts.Files+1, counts.Lines+found.lines
		if found.test != nil {
			inventory.TestFiles = append(inventory.TestFiles, *found.test)
			counts.TestFiles, counts.Tests = counts.TestFiles+1, counts.Tests+*cmp.Or(found.test.Tests, new(0))
		}
		languages[found.language] = counts
		for _, framework := range found.frameworks {
			if !slices.ContainsFunc(inventory.Frameworks, func(known Framework) bool { return known.Name == framework.Name }) {
				inventory.Frameworks = append(inventory.Frameworks, framework)
			}
		}
		for _, command := range found.commands {
			if key := (Command{Command: command.Command, Path: command.Path}); !seen[key] {
				seen[key] = true
				inventory.Commands = append(inventory.Commands, command)
			}
		}
	}
	delete(languages, "")
	inventory.Languages = slices.AppendSeq(inventory.Languages, maps.Values(languages))
	slices.SortFunc(inventory.Languages, func(a, b LanguageShare) int { return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(inventory.Commands, func(a, b Command) int { return cmp.Compare(a.Source, b.Source) })
	slices.SortFunc(inventory.TestFiles, func(a, b TestFile) int { return cmp.Compare(a.Path, b.Path) })
	return inventory
}
