package rerun

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

func goPackage(t Test) string { return cmp.Or(t.Class, t.Suite, ".") }

// goTest selects subtests level by level. A failed subtest stands in for its parents.
func goTest(tests []Test) command {
	c := command{"go", "test", goPackage(tests[0])}
	if anyWhole(tests) || slices.ContainsFunc(tests, func(t Test) bool { return t.Name == "TestMain" }) {
		return c
	}
	parents := map[string]bool{}
	for _, test := range tests {
		for i := range len(test.Name) {
			if test.Name[i] == '/' {
				parents[test.Name[:i]] = true
			}
		}
	}
	leaves := slices.DeleteFunc(tests, func(t Test) bool { return parents[t.Name] })
	var run, bench []string
	for _, pattern := range selectors(leaves, func(t Test) string { return "^" + strings.ReplaceAll(literal(t.Name), "/", "$/^") + "$" }) {
		if strings.HasPrefix(pattern, "^Benchmark") {
			bench = append(bench, pattern)
		} else {
			run = append(run, pattern)
		}
	}
	return c.with("-run", cmp.Or(strings.Join(run, "|"), "^$")).with("-bench", strings.Join(bench, "|"))
}

// jestFile falls back on the trace, since jest-junit names no file by default.
func jestFile(t Test) string {
	if t.File == "" && language.IsTest(t.FailedIn) && !path.IsAbs(t.FailedIn) && strings.Count(path.Base(t.FailedIn), ".") > 1 {
		return t.FailedIn
	}
	return t.File
}

func jest(tests []Test) command {
	c := command{"npx", "jest"}.with("--runTestsByPath", jestFile(tests[0]))
	if anyWhole(tests) || strings.HasPrefix(tests[0].Class, "Test suite failed to run") {
		return c
	}
	return append(c, "-t", "^"+anyOf(tests, func(t Test) string {
		name := strings.TrimPrefix(t.Name, " ") // The default template leaves a space where there is no describe.
		if class := strings.ReplaceAll(t.Class, " › ", " "); !strings.HasPrefix(name, class) {
			name = class + " " + name
		}
		return literal(name)
	})+"$")
}

func vitest(tests []Test) command {
	c := command{"npx", "vitest", "run"}.with(tests[0].File)
	if anyWhole(tests) || tests[0].Name == tests[0].File {
		return c
	}
	// The report puts " > " between titles, where the filter sees a space.
	return append(c, "-t", "^ ?"+anyOf(tests, func(t Test) string { return strings.ReplaceAll(literal(t.Name), " > ", "( >)? ") })+"$")
}

// playwright matches "project file describe title", in which tags may follow each title.
func playwright(tests []Test) command {
	const tags = `( @\S+)*`
	file := tests[0].File
	c := command{"npx", "playwright", "test"}.with(literal(file))
	if browser := tests[0].Browser; browser != "" {
		c = append(c, "--project="+browser)
	}
	if anyWhole(tests) {
		return c
	}
	start := " "
	if file != "" && tests[0].Suite == "" {
		start = literal(path.Base(file)) + " "
	}
	return append(c, "-g", start+anyOf(tests, func(t Test) string { return strings.ReplaceAll(literal(t.Name), " › ", tags+" ") })+tags+"$")
}

func mocha(tests []Test) command {
	c := command{"npx", "mocha", "--fail-zero"}.with(tests[0].File)
	if anyWhole(tests) {
		return c
	}
	return append(c, "--grep", "^"+anyName(tests)+"$")
}

// cucumber runs the whole feature where a name may be an example's: its number is the report's own, and no part of the name.
func cucumber(tests []Test) command {
	c := command{"npx", "cucumber-js"}.with(tests[0].File)
	if slices.ContainsFunc(tests, func(t Test) bool { return t.Whole || strings.Contains(t.Name, " #") || t.File == "" }) {
		return c
	}
	return append(c, "--name", "^"+anyName(tests)+"$")
}

// rspec runs the whole file where an example has no description: the one in the report was made up as it ran.
func rspec(tests []Test) command {
	c := command{"bundle", "exec", "rspec"}.with(tests[0].File)
	isMadeUp := func(t Test) bool { return plaintext.Holds(t.Name, "is expected ", "should ", "example at ") }
	if anyWhole(tests) || slices.ContainsFunc(tests, isMadeUp) {
		return c
	}
	return append(c, "--example-matches", `\A`+anyName(tests)+`\z`)
}

// method returns a test's name without its arguments, or "" for a display name, which no filter knows.
func method(t Test) string {
	name := t.Name
	if end := strings.IndexAny(name, "([{<"); end >= 0 {
		name = name[:end]
	}
	isForeign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' }
	if name = strings.TrimSpace(name); t.Whole || strings.ContainsFunc(name, isForeign) {
		return ""
	}
	return name
}

// member joins a test's class and method, or gives the class alone where the method is unknown.
func member(t Test, separator string) string {
	return strings.TrimSuffix(t.container()+separator+method(t), separator)
}

func wrapper(project fs.FS, script, program string) string {
	if exists(project, script) {
		return "./" + script
	}
	return program
}

// maven fails where it selects nothing, but a build of several modules must be told not to.
// There it selects whole classes, which always match.
func maven(project fs.FS, tests []Test) command {
	c := command{wrapper(project, "mvnw", "mvn"), "test"}
	if (sign{file: "pom.xml", word: "<modules>"}).isIn(project) {
		classes := selectors(tests, Test.container)
		return append(c, "-Dtest="+strings.Join(classes, ","), "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	return append(c, "-Dtest="+strings.Join(selectors(tests, func(t Test) string {
		// JUnit 4 counts the parameters as part of the name. JUnit 5 does not, and numbers repeats in the same way.
		if method(t) != "" && strings.HasPrefix(t.Name, method(t)+"[") {
			return member(t, "#") + "," + member(t, "#") + "[*]"
		}
		return member(t, "#")
	}), ","))
}

func gradle(project fs.FS, tests []Test) command {
	c := command{wrapper(project, "gradlew", "gradle"), "test"}
	for _, filter := range selectors(tests, func(t Test) string { return member(t, ".") }) {
		c = append(c, "--tests", filter)
	}
	return c
}

// dotnet matches a part of the name where it has arguments, which each framework spells in its own way.
func dotnet(project string, tests []Test) command {
	escaper := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "&", `\&`, "|", `\|`, "=", `\=`, "!", `\!`, "~", `\~`, ",", "%2C", `"`, "%22", ";", "%3B")
	return append(command{"dotnet", "test"}.with(project), "--filter", strings.Join(selectors(tests, func(t Test) string {
		if method(t) == t.Name {
			return "FullyQualifiedName=" + escaper.Replace(member(t, "."))
		}
		return "FullyQualifiedName~" + escaper.Replace(member(t, "."))
	}), "|"), "--", "RunConfiguration.TreatNoTestsAsError=true")
}

// dotnetProjects finds the project that a test's namespace is named after. In any other, running nothing would be an error.
func dotnetProjects(project fs.FS) func(Test) string {
	files := within(project, "*.[cfv][sb]proj")
	return func(t Test) (best string) {
		for _, file := range files {
			name := strings.TrimSuffix(path.Base(file), path.Ext(file))
			if strings.HasPrefix(t.Class, name+".") && (best == "" || len(path.Base(file)) > len(path.Base(best))) {
				best = file
			}
		}
		return best
	}
}

// within lists the files with a name in the project's top three levels, the highest first.
func within(project fs.FS, name string) (files []string) {
	for _, folders := range []string{"", "*/", "*/*/"} {
		found, _ := fs.Glob(project, folders+name) // The patterns are valid.
		files = append(files, slices.DeleteFunc(found, func(file string) bool { return file[0] == '-' })...)
	}
	return files
}

func nextest(tests []Test) command {
	escaper := strings.NewReplacer(`\`, `\\`, ")", `\)`, ",", `\,`)
	return command{"cargo", "nextest", "run", "--no-tests=fail", "-E", strings.Join(selectors(tests, func(t Test) string {
		test := "test(=" + escaper.Replace(t.Name) + ")"
		if binary := t.container(); binary != "" {
			return "(binary_id(=" + escaper.Replace(binary) + ") & " + test + ")"
		}
		return test
	}), " | ")}
}

func phpunit(tests []Test) command {
	pattern := anyOf(tests, func(t Test) string {
		class := literal(strings.ReplaceAll(t.container(), ".", `\`)) + "::"
		if t.Whole {
			return class + ".*"
		}
		return class + literal(t.Name)
	})
	// Before version 10, the values of a data set follow its name.
	return command{"vendor/bin/phpunit", "--fail-on-empty-test-suite", "--filter", "/^" + strings.ReplaceAll(pattern, "/", `\/`) + `( \(.*)?$/s`}
}

func ctest(project fs.FS, tests []Test) command {
	c := command{"ctest", "--no-tests=error", "--output-on-failure"}
	if builds := within(project, "CTestTestfile.cmake"); len(builds) > 0 && path.Dir(builds[0]) != "." {
		c = append(c, "--test-dir", path.Dir(builds[0]))
	}
	return append(c, "-R", "^"+anyName(tests)+"$")
}
