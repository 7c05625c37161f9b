// Package language tells a file's language, and whether it is a test, from its path.
package language

import (
	"path"
	"strings"
	"sync"
)

// Each row is a language, then its extensions and its whole file names, in lower case.
const table = `go .go
python .py .pyi .pyw
ruby .rb .rake .gemspec .ru .erb .jbuilder gemfile rakefile podfile fastfile
typescript .ts .tsx .mts .cts
javascript .js .jsx .mjs .cjs
java .java
rust .rs
kotlin .kt .kts
swift .swift
objective-c .m .mm
csharp .cs
fsharp .fs
c .c .h
cpp .cc .cpp .cxx .hh .hpp .hxx .cu
php .php
scala .scala .sbt
groovy .groovy .gradle jenkinsfile
dart .dart
elixir .ex .exs
erlang .erl
haskell .hs
clojure .clj .cljs
lua .lua
perl .pl .pm
r .r
zig .zig
solidity .sol
vue .vue
svelte .svelte
shell .sh .bash .zsh
powershell .ps1 .psm1
batch .bat .cmd
sql .sql
html .html .htm
css .css .scss .sass .less
graphql .graphql .gql
protobuf .proto
terraform .tf .tfvars .hcl
dockerfile .dockerfile dockerfile containerfile
make .mk makefile gnumakefile
cmake .cmake cmakelists.txt
yaml .yaml .yml
json .json .jsonc
toml .toml
xml .xml
markdown .md .mdx .markdown`

var languages = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for row := range strings.Lines(table) {
		names := strings.Fields(row)
		for _, name := range names[1:] {
			byName[name] = names[0]
		}
	}
	return byName
})

// Of names a file's language in lower case, such as "go" or "typescript". It is "" where unknown.
func Of(file string) string {
	name := strings.ToLower(path.Base(file))
	if language, known := languages()[name]; known {
		return language
	}
	if language, known := languages()[path.Ext(name)]; known {
		return language
	}
	if strings.HasPrefix(name, "dockerfile.") {
		return "dockerfile"
	}
	return ""
}

// IsTest says whether a file is a test, or lies among tests, by the usual naming habits.
func IsTest(file string) bool {
	folders, name := path.Split(file)
	for folder := range strings.SplitSeq(folders, "/") {
		switch strings.ToLower(folder) {
		case "test", "tests", "__tests__", "__mocks__", "testdata", "e2e", "cypress", "androidtest":
			return true
		case "spec":
			if language := Of(name); language == "ruby" || language == "javascript" || language == "typescript" {
				return true
			}
		}
		if strings.HasSuffix(folder, "Tests") {
			return true
		}
	}
	return isTestName(strings.TrimSuffix(name, path.Ext(name)), Of(name))
}

func isTestName(stem, language string) bool {
	switch language {
	case "go", "c", "cpp", "dart", "elixir", "shell":
		return endsWith(stem, "_test", "_unittest")
	case "python":
		return strings.HasPrefix(stem, "test_") || endsWith(stem, "_test", "_tests") || stem == "tests" || stem == "conftest"
	case "ruby":
		return strings.HasPrefix(stem, "test_") || endsWith(stem, "_test", "_spec")
	case "rust":
		return stem == "tests" || endsWith(stem, "_test", "_tests")
	case "javascript", "typescript":
		return stem == "test" || endsWith(stem, ".test", ".spec", ".cy", ".e2e", "-spec", "-test", "_test")
	case "java", "kotlin", "scala", "groovy", "csharp", "swift", "php", "objective-c":
		return endsWith(stem, "Test", "Tests")
	}
	return false
}

func endsWith(stem string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(stem, suffix) {
			return true
		}
	}
	return false
}
