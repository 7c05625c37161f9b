package neighbors

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// findTestFile points to the test that is named after the file, where no test names a changed symbol.
func (s *search) findTestFile() {
	if s.File.Status == report.Deleted || slices.ContainsFunc(s.found, func(n Neighbor) bool { return n.Relation == Test }) {
		return
	}
	for _, test := range s.ownTests(s.tests[names.Stem(s.Head.Path)]) {
		if _, isChanged := s.added[test.Path]; !isChanged && test.Lines().Count() > 0 {
			s.keep(Test, "", []candidate{{file: test, line: 1, span: syntax.Span{Start: 1, End: min(test.Lines().Count(), testLines)}, cues: cues{isTest: 1, notCalled: 3}}}, 1)
			return
		}
	}
}

// ownTests picks, among the tests with the file's name, those that are not a namesake's. One beside the file rules out the rest.
func (s *search) ownTests(named []*names.File) (own []*names.File) {
	const most = 200
	home, folder := s.Head, path.Base(s.Head.Folder)
	for _, test := range named[:min(len(named), most)] {
		switch {
		case test.Language.Family != home.Language.Family:
		case test.Folder == home.Folder:
			return []*names.File{test}
		case home.Language.Family == "go":
		case len(named) == 1 && s.modules[home.Module] == 1:
			own = append(own, test)
		case home.Module != names.Stem(home.Path): // An index is known by its folder, which any test may mention.
			if strings.Contains(test.Folder, folder) {
				own = append(own, test)
			}
		case test.Mentions(folder):
			own = append(own, test)
		}
	}
	return own
}

func testedStem(test string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(names.Stem(test), "test_"), "spec_")
	for _, suffix := range []string{"_test", "_spec", "Tests", "Test", "-test", "-spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
