package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var (
	cSyntax = lex.Syntax{Comments: slashes, SplicedComments: true, Preprocessed: true, Characters: true, Quotes: []lex.Quote{
		{Opening: `R"`, Closing: `"`, Named: true, Raw: true, Reach: lex.ManyLines}, double, single,
	}}
	cScoping = Scoping{SharesFolder: true, TypeFirst: true}
	cFrames  = []Frame{
		{Before: "void f() { (", After: "\n); }", Shape: `^\S+( [*&]+ |$)`}, // a * b and a*b are products, and only a *b and a* b declare.
		{Before: "void f() {\n", After: "\n;}"}, alone, {Before: "class C {\n", After: "\n};"},
	}
)

var _ = define(&Language{
	Name: "c", Family: "c", Role: Checked, files: ".c .h", tests: suffixTests, Syntax: cSyntax, Scoping: cScoping, Frames: cFrames,
	Frameworks: []Framework{framework("googletest", "gtest/gtest.h")},
}, &Language{
	Name: "cpp", alias: "c++", Family: "c", Role: Checked, files: ".cc .cpp .cppm .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tpp .tcc .cu .cuh .ino", tests: suffixTests,
	Syntax: cSyntax, Scoping: cScoping, Frames: append([]Frame{{Before: "void f() { try {} ", After: "\n}", For: handlers}}, cFrames...),
}, &Language{
	Name: "objective-c", Family: "c", files: ".m .mm", tests: classTests, Syntax: cSyntax, Scoping: cScoping,
})
