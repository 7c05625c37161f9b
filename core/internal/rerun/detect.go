package rerun

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// sign is a build file, or a word in one, that gives a runner away.
type sign struct {
	runner     testreport.Runner
	file, word string
}

// detect returns the only one of the project's runners that fits the test's file, or "".
func detect(runners []testreport.Runner, test Test) (only testreport.Runner) {
	file := cmp.Or(test.File, test.FailedIn)
	for _, runner := range runners {
		if path.Ext(file) != "" && !runs(runner, file) || !couldName(runner, test) {
			continue
		}
		if only != "" {
			return ""
		}
		only = runner
	}
	if path.Ext(file) == "" && test.Class == "" && test.Suite == "" {
		return "" // Such as TAP, which anything may have written.
	}
	return only
}

// couldName says whether the runner gives tests such names.
func couldName(runner testreport.Runner, test Test) bool {
	switch runner {
	case testreport.GoTest:
		return plaintext.StartsWith(test.Name, "Test", "Example", "Fuzz", "Benchmark")
	case testreport.Pytest:
		return strings.HasPrefix(test.Name, "test")
	case testreport.Cucumber:
		return test.File != ""
	case testreport.Maven, testreport.Gradle, testreport.Dotnet, testreport.PHPUnit:
		return test.Class != "" && !strings.ContainsAny(test.Class, " /")
	}
	return true
}

func runnersIn(project fs.FS) (runners []testreport.Runner) {
	for _, sign := range []sign{
		{testreport.GoTest, "go.mod", ""},
		{testreport.Pytest, "pytest.ini", ""},
		{testreport.Pytest, "conftest.py", ""},
		{testreport.Pytest, "pyproject.toml", "pytest"},
		{testreport.Pytest, "setup.cfg", "pytest"},
		{testreport.Pytest, "tox.ini", "pytest"},
		{testreport.Jest, "package.json", `"jest"`},
		{testreport.Vitest, "package.json", `"vitest"`},
		{testreport.Playwright, "package.json", `"@playwright/test"`},
		{testreport.Cucumber, "package.json", `"@cucumber/cucumber"`},
		{testreport.RSpec, ".rspec", ""},
		{testreport.RSpec, "Gemfile", "rspec"},
		{testreport.Maven, "pom.xml", ""},
		{testreport.Gradle, "*.gradle*", ""},
		{testreport.Dotnet, "*.sln*", ""},
		{testreport.Dotnet, "*.csproj", ""},
		{testreport.Nextest, ".config/nextest.toml", ""},
		{testreport.PHPUnit, "phpunit.*", ""},
		{testreport.CTest, "CTestConfig.cmake", ""},
	} {
		if !slices.Contains(runners, sign.runner) && sign.isIn(project) {
			runners = append(runners, sign.runner)
		}
	}
	return runners
}

func (s sign) isIn(project fs.FS) bool {
	files, _ := fs.Glob(project, s.file) // The patterns are valid.
	return slices.ContainsFunc(files, func(file string) bool {
		if !exists(project, file) {
			return false
		}
		text, _ := fs.ReadFile(project, file) // An unreadable file holds no word.
		return bytes.Contains(text, []byte(s.word))
	})
}

func exists(project fs.FS, file string) bool {
	info, err := fs.Stat(project, file)
	return err == nil && info.Mode().IsRegular()
}

// families are those of the languages in which a runner's tests are written, where that is not JavaScript's.
var families = map[testreport.Runner]string{
	testreport.GoTest: "go", testreport.Pytest: "python", testreport.RSpec: "ruby", testreport.Maven: "java", testreport.Gradle: "java",
	testreport.Nextest: "rust", testreport.PHPUnit: "php", testreport.CTest: "c",
}

func runs(runner testreport.Runner, file string) bool {
	switch extension := path.Ext(file); runner {
	case testreport.Cucumber:
		return extension == ".feature"
	case testreport.Dotnet:
		return slices.Contains([]string{".cs", ".fs", ".vb"}, extension)
	default:
		return language.For(file).Family == cmp.Or(families[runner], "javascript")
	}
}
