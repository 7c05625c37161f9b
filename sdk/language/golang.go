package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "go", alias: "golang", Family: "go", Role: Checked, files: ".go", tests: suffixTests, manifests: "go.mod",
	Syntax:       lex.Syntax{Comments: slashes, Quotes: []lex.Quote{double, single, {Opening: "`", Closing: "`", Raw: true, Reach: lex.ManyLines}}},
	Scoping:      Scoping{SharesFolder: true, NamesReceiver: true},
	Frames:       []Frame{alone, asType("var _ ", "\n", "qualified_type pointer_type"), asPair("var _ = T{", "}", "keyed_element")},
	TestCommands: []TestCommand{{"go.mod", "", "go test ./..."}},
	Frameworks: []Framework{
		framework("go test", `"testing"`), framework("testify", "github.com/stretchr/testify"),
		framework("ginkgo", "github.com/onsi/ginkgo"), framework("gomock", "go.uber.org/mock", "github.com/golang/mock"),
	},
})
