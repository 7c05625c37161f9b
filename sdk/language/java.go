package language

import "github.com/qa-orch/qa-orch/sdk/lex"

const javaMembers = "@ public protected private static"

var (
	javaSyntax = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{triple, double, single}}
	junitMarks = []string{"@Test", "@ParameterizedTest", "@RepeatedTest", "public void test"}
)

var _ = define(&Language{
	Name: "java", Family: "java", Role: Checked, files: ".java", tests: classTests, manifests: "pom.xml build.gradle build.gradle.kts",
	Syntax: javaSyntax, Scoping: Scoping{SharesFolder: true, TypeFirst: true}, TestMarks: junitMarks,
	Frames: []Frame{
		{Before: "class C { C() {\n", After: "\n;}}", Shape: `^(super|this) ?\(`},
		afterTry, {Before: "class C {\n", After: "\n;}", For: javaMembers}, {After: "\nclass C {}\n", For: javaMembers},
		{Before: "class C ", After: " {}", For: "extends implements"}, {Before: "void f() ", After: " {}", For: "throws"}, inSwitch, {After: "\n;"},
		{After: " finally {}\n", For: "try"}, inClass, asType("", " a;", "scoped_type_identifier generic_type array_type"),
	},
	TestCommands: []TestCommand{{"pom.xml", "", "mvn test"}, {"", "", "./gradlew test"}},
	Frameworks: []Framework{
		framework("junit", "org.junit", "junit:junit", "<artifactId>junit"), framework("testng", "org.testng"),
		framework("mockito", "org.mockito"), framework("kotest", "io.kotest"),
	},
})
