package language

import "github.com/qa-orch/qa-orch/sdk/lex"

const scriptTests = "test *.test *.spec *.cy *.e2e *-spec *-test *_test spec/"

var (
	scriptQuotes   = []lex.Quote{double, single, {Opening: "`", Closing: "`", Hole: "${", Reach: lex.ManyLines}}
	scriptComments = append(slashes, angles...)
	scriptSyntax   = lex.Syntax{Comments: scriptComments, Quotes: scriptQuotes, Regexes: true, Prose: true, Elements: true}
	scriptScoping  = Scoping{NamesReceiver: true}
	// Without a body, a function would be a mere signature.
	scriptFrames = []Frame{
		afterTry, beforeClass, inSwitch, {After: "\n", For: "{"}, {After: " {}\n"}, alone, inClass,
		{Before: "(", After: ")", For: "{", Also: "object"}, asPair("({", "})", "pair"), asType("let a: ", "\n", "generic_type array_type"),
	}
)

const (
	scriptTag = `<script(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?>`
	// noScript is a comment, or a script element that holds a template or data.
	noScript = `<!--.*?-->|<script\s[^>]*\btype=["']?[\w/+-]*(?:template|html|handlebars|json|importmap|shader)[^>]*>`
)

// scriptsBetween finds a page's scripts by two regular expressions.
func scriptsBetween(opening, closing string) Embedded {
	return Embedded{Languages: []string{"javascript", "typescript"}, Partial: true, Code: `(?s)` + noScript + `|(?:` + opening + `)(.*?)(?:` + closing + `)`}
}

var scriptBlocks = scriptsBetween(scriptTag, "</script")

var _ = define(&Language{
	Name: "javascript", Family: "javascript", Role: Checked, files: ".js .jsx .mjs .cjs", tests: scriptTests, manifests: "package.json",
	Syntax: scriptSyntax, Scoping: scriptScoping, Frames: scriptFrames, interpreters: "node nodejs zx",
	Frameworks: []Framework{
		framework("jest", `"jest":`, "@jest/globals"), framework("vitest", `"vitest"`, "'vitest'"), framework("mocha", `"mocha":`),
		framework("jasmine", `"jasmine":`, `"jasmine-core":`), framework("ava", `"ava":`), framework("node:test", "node:test", "node --test"),
		framework("bun test", "bun:test"), framework("playwright", "@playwright/test"), framework("cypress", `"cypress":`),
		framework("testing-library", "@testing-library/"), framework("detox", `"detox":`),
	},
}, &Language{
	Name: "typescript", Family: "javascript", Dialect: "javascript", Role: Checked, files: ".ts .mts .cts", tests: scriptTests,
	Scoping: scriptScoping, Frames: scriptFrames, interpreters: "ts-node tsx deno bun",
	Syntax: lex.Syntax{Comments: slashes, Quotes: scriptQuotes, Regexes: true}, // Here <T>value is a cast.
}, &Language{
	Name: "typescript", Family: "javascript", Dialect: "javascript", Role: Checked, files: ".tsx", tests: scriptTests,
	Syntax: scriptSyntax, Scoping: scriptScoping, Frames: scriptFrames,
}, &Language{
	Name: "vue", Family: "javascript", Role: Checked, files: ".vue", Scoping: scriptScoping, Embedded: scriptBlocks,
	Syntax: lex.Syntax{Comments: scriptComments, Quotes: scriptQuotes, Regexes: true, Prose: true, Page: true, Directives: true},
}, &Language{
	Name: "svelte", Family: "javascript", Role: Checked, files: ".svelte", Scoping: scriptScoping, Embedded: scriptBlocks,
	Syntax: lex.Syntax{Comments: scriptComments, Quotes: scriptQuotes, Regexes: true, Prose: true, Page: true},
}, &Language{
	Name: "astro", Family: "javascript", Role: Checked, files: ".astro", Scoping: scriptScoping, Embedded: scriptsBetween(`\A\s*---|`+scriptTag, `\n---|</script`),
	Syntax: lex.Syntax{Comments: scriptComments, Quotes: scriptQuotes, Regexes: true, Prose: true, Page: true, Elements: true, Frontmatter: true},
}, &Language{
	Name: "html", Family: "javascript", Role: Checked, files: ".html .htm", Scoping: scriptScoping, Embedded: scriptsBetween("(?i)"+scriptTag, "(?i)</script"),
	Syntax: lex.Syntax{Comments: scriptComments, Quotes: scriptQuotes, Regexes: true, Prose: true, Page: true, Plain: true},
})
