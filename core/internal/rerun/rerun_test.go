package rerun

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

func in(class string, names ...string) (tests []Test) {
	for _, name := range names {
		tests = append(tests, Test{Group: testreport.Group{Class: class}, Name: name})
	}
	return tests
}

func TestSyntax(t *testing.T) {
	project := fstest.MapFS{"gradlew": {}, "tests/Mill.py": {}, "tests/Mill/Mill.csproj": {}, "out/debug/CTestTestfile.cmake": {}}
	for _, c := range []struct {
		runner testreport.Runner
		tests  []Test
		want   string
	}{
		{"go", in("mill/wheel", "TestA", "TestA/b(c)", "TestD"), `go test mill/wheel -run '^TestA$/^b\(c\)$|^TestD$'`},
		{"go", in("mill", "BenchmarkA"), `go test mill -run '^$' -bench '^BenchmarkA$'`},
		{"pytest", in("tests.Mill.TestWheel", "test_a[1.5]"), `pytest 'tests/Mill.py::TestWheel::test_a[1.5]'`},
		{"pytest", in("", "tests.test_gone"), `pytest tests/test_gone.py`},
		{"rspec", in("spec.mill", "Mill#turn isn't (fast)"), `bundle exec rspec --example-matches '\AMill#turn isn'\''t \(fast\)\z'`},
		{"maven", in("mill.WheelTest", "a", "b(int)[2]", "c[1]"), `mvn test '-Dtest=mill.WheelTest#a,mill.WheelTest#b,mill.WheelTest#c,mill.WheelTest#c[*]'`},
		{"rspec", in("spec.mill", "Mill is expected to eq 2"), `bundle exec rspec`},
		{"gradle", append(in("mill.A$B", "a()"), in("mill.C", "[1] quince")...), `./gradlew test --tests 'mill.A$B.a' --tests mill.C`},
		{"dotnet", in("Mill.T(1)", "A", "B(x: 1)"), `dotnet test tests/Mill/Mill.csproj --filter 'FullyQualifiedName=Mill.T\(1\).A|FullyQualifiedName~Mill.T\(1\).B' -- RunConfiguration.TreatNoTestsAsError=true`},
		{"nextest", in("mill::flour", "sack::weighs"), `cargo nextest run --no-tests=fail -E '(binary_id(=mill::flour) & test(=sack::weighs))'`},
		{"phpunit", in("Mill.WheelTest", `testA with data set "1/2"`), `vendor/bin/phpunit --fail-on-empty-test-suite --filter '/^Mill'\\'\WheelTest::testA with data set "1\/2"( \(.*)?$/s'`},
		{"ctest", in("", "grind.fine", "sift"), `ctest --no-tests=error --output-on-failure --test-dir out/debug -R '^(grind\.fine|sift)$'`},
	} {
		if got, note := Commands(project, c.runner, c.tests); len(got) != 1 || got[0] != c.want || note != "" {
			t.Errorf("got  %s %s\nwant %s", got, note, c.want)
		}
	}
}

func TestPytestFindsTheFile(t *testing.T) {
	project := fstest.MapFS{"v1.2/test_a.py": {}, "docs/usage.rst": {}, "test_login.py": {}, "api/tests/test_b.py": {}}
	at := func(class, failedIn, from string) []Test {
		return []Test{{Group: testreport.Group{Class: class}, Name: "test_x", FailedIn: failedIn, From: from}}
	}
	for want, tests := range map[string][]Test{
		"v1.2/test_a.py::TestA::test_x": in("v1.2.test_a.TestA", "test_x"),
		"docs/usage.rst::usage.rst":     in("docs.usage.rst", "usage.rst"),
		"test_login.py":                 slices.Concat(in("", "test_login"), in("test_login", "test_other")),
		"api/tests/test_b.py::test_x":   at("tests.test_b", "api/mill.py", ""),
		"tests/test_b.py::test_x":       at("api.tests.test_b", "tests/test_b.py", "api/"),
	} {
		if got, _ := Commands(project, "pytest", tests); !slices.Equal(got, []string{"pytest " + want}) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestMavenSelectsClassesWhereItMayNotFailOnNone(t *testing.T) {
	project := fstest.MapFS{"pom.xml": {Data: []byte("<modules>")}}
	got, _ := Commands(project, "", in("mill.WheelTest", "setUp", "rep[1]"))
	if want := "mvn test -Dtest=mill.WheelTest -Dsurefire.failIfNoSpecifiedTests=false"; len(got) != 1 || got[0] != want {
		t.Errorf("got %q", got)
	}
}

func TestRunnerComesFromBuildFilesOrIsNotGuessed(t *testing.T) {
	java := in("mill.WheelTest", "turns")
	for _, c := range []struct {
		files []string
		tests []Test
		want  string
	}{
		{[]string{"pom.xml", "go.mod"}, java, "mvn "},
		{[]string{"build.gradle.kts"}, java, "gradle "},
		{[]string{"pom.xml", "build.gradle"}, java, ""},
		{[]string{"go.mod"}, java, ""},
		{[]string{"pom.xml"}, []Test{{Group: java[0].Group, Name: "turns", FailedIn: "wheel.py"}}, ""},
		{nil, java, ""},
	} {
		project := fstest.MapFS{}
		for _, file := range c.files {
			project[file] = &fstest.MapFile{}
		}
		commands, note := Commands(project, "", c.tests)
		if got := strings.Join(commands, ""); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") || (got == "") == (note == "") {
			t.Errorf("with %v: got %q, %q", c.files, got, note)
		}
	}
}

func TestNamesThatCannotBePastedGetNoCommand(t *testing.T) {
	for runner, tests := range map[testreport.Runner][]Test{
		"go":     in("-exec=sh", "TestA"),
		"pytest": slices.Concat(in("@arguments", "test_a"), in("tests.a", "test_a[\n]"), in("", "-p")),
		"jest":   {{Group: testreport.Group{File: "--config=x.js"}, Name: "a"}, {Name: "a\u202e"}},
	} {
		if commands, note := Commands(fstest.MapFS{}, runner, tests); len(commands) > 0 || note == "" {
			t.Errorf("%s: got %q, %q", runner, commands, note)
		}
	}
}

func TestAShellReadsBackEveryWord(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a \\'\"$(`)!*;~=#{é"))), 1, 20).Draw(t, "words")
		output, err := exec.Command("sh", "-c", append(command{"printf", `%s\n`}, words...).String()).Output()
		if err != nil || string(output) != strings.Join(words, "\n")+"\n" {
			t.Fatalf("got %q, %v", output, err)
		}
	})
}
