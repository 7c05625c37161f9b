package testreport

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Group is where a case lives. Many cases share one.
type Group struct {
	Suite   string
	File    string
	Class   string
	Browser string
	// Runner made the report, where the report tells.
	Runner Runner
}

// Runner is a program that runs tests.
type Runner string

// The runners that a report or a repository's build files can give away.
const (
	GoTest     Runner = "go"
	Pytest     Runner = "pytest"
	Jest       Runner = "jest"
	Vitest     Runner = "vitest"
	Playwright Runner = "playwright"
	Mocha      Runner = "mocha"
	Cucumber   Runner = "cucumber-js"
	RSpec      Runner = "rspec"
	Maven      Runner = "maven"
	Gradle     Runner = "gradle"
	Dotnet     Runner = "dotnet"
	Nextest    Runner = "nextest"
	PHPUnit    Runner = "phpunit"
	CTest      Runner = "ctest"
)

// Runners lists them all.
func Runners() []Runner {
	return []Runner{GoTest, Pytest, Jest, Vitest, Playwright, Mocha, Cucumber, RSpec, Maven, Gradle, Dotnet, Nextest, PHPUnit, CTest}
}

// normalised spells paths alike on every system, and says nothing twice.
func (g Group) normalised() Group {
	g.File = slashed(g.File)
	if IsSource(g.Suite) {
		g.Suite = slashed(g.Suite)
	}
	if IsSource(g.Class) {
		g.Class = slashed(g.Class)
	}
	if g.Suite == g.Class || g.Suite == g.File {
		g.Suite = ""
	}
	if g.File == "" && IsSource(g.Suite) {
		g.Suite, g.File = "", g.Suite
	}
	dotted := g.Runner == GoTest || g.Runner == Pytest || g.Runner == Maven || g.Runner == Dotnet // As in "nats.go".
	if g.File == "" && IsSource(g.Class) && !dotted || g.Class == g.File {
		g.Class, g.File = "", g.Class
	}
	return g
}

func slashed(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "file://"), "./")
}

// IsAbsolute says whether a path with forward slashes is absolute on any system.
func IsAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || len(file) > 2 && file[1:3] == ":/"
}

// IsSource says whether name ends like a file that may hold tests. It knows fewer extensions than
// package language does, since a class may well be called "mill.json" or "mill.r".
func IsSource(name string) bool {
	switch path.Ext(name) {
	case ".go", ".py", ".rb", ".php", ".phpt", ".rs", ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb",
		".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue",
		".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".swift", ".dart", ".exs", ".bats", ".feature":
		return true
	}
	return false
}

// volatile matches the parts of a suite's name that change from run to run:
// "(2/4)", "shard 2 of 4", "shard-2", and the timestamp that unittest-xml-reporting appends.
var volatile = sync.OnceValue(func() *regexp.Regexp {
	const word, fraction = `(?:shard|split|partition|chunk)`, `(\d+) ?(?:/|[ _-]of[ _-]) ?(\d+)`
	return regexp.MustCompile(`(?i)[ _:,-]*(?:` +
		`[(\[](?:` + word + `[ _:=#-]*)?` + fraction + `[)\]]|` +
		`(?:^|[ _:,-])(?:` + word + `[ _:=#-]*` + fraction + `|(\d+)/(\d+)$|shard[ _:=#-]*(\d+)\b)|` +
		`[(\[]shard[ _:=#-]*(\d+)[)\]])|-20\d{12}$`)
})

// suiteName returns name without its volatile parts, and notes a shard's label.
func (p *parser) suiteName(name string) string {
	if !mayBeVolatile(name) {
		return name
	}
	match := volatile().FindStringSubmatch(name)
	if match == nil {
		return name
	}
	numbers := slices.DeleteFunc(match[1:], func(number string) bool { return number == "" })
	if label := strings.Join(numbers, "/"); label != "" {
		p.shards[label] = true
	}
	return strings.TrimLeft(volatile().ReplaceAllString(name, ""), " _:,-")
}

// mayBeVolatile spares most names the regular expression.
func mayBeVolatile(name string) bool {
	return strings.ContainsAny(name, "0123456789") && !IsSource(name) && (strings.ContainsAny(name, " ([") ||
		strings.Contains(name, "-20") || strings.Contains(name, "of") || strings.Contains(strings.ToLower(name), "shard"))
}
