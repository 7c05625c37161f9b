package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var pythonSyntax = lex.Syntax{Comments: hashes, FormatPrefix: true, FormatMarks: ":!", Quotes: []lex.Quote{
	triple, {Opening: "'''", Closing: "'''", Reach: lex.ManyLines}, double, single,
}}

var _ = define(&Language{
	Name: "python", Family: "python", Role: Checked, files: ".py .pyi .pyw .bzl", tests: "test_* *_test *_tests tests conftest",
	interpreters: "python* pypy* uv",
	manifests:    "pyproject.toml setup.cfg setup.py tox.ini pytest.ini Pipfile *requirements*.txt *requirements*/*.txt",
	Syntax:       pythonSyntax, Offside: true,
	Scoping: Scoping{NamesReceiver: true, AssignmentDeclares: true},
	Frames: []Frame{
		{Before: "try: pass\n", After: "\n", For: "except finally"}, {Before: "try: pass\n", After: ": pass\n", For: "except finally"},
		{After: "\nclass C: pass\n", For: "@"}, alone, {After: ": pass\n"}, asPair("{", "}", "pair"),
	},
	TestCommands: []TestCommand{{"pytest.ini", "", "pytest"}, {"", "[tool.pytest", "pytest"}, {"", "[tool:pytest]", "pytest"}, {"tox.ini", "[testenv", "tox"}},
	Frameworks: []Framework{
		framework("pytest", "pytest"), framework("unittest", "unittest.TestCase", "from unittest import TestCase", "IsolatedAsyncioTestCase"),
		framework("hypothesis", "from hypothesis"), framework("django test", "from django.test"),
	},
})
