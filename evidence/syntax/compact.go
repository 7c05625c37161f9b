package syntax

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// largestCompact keeps a tree, which takes up to twenty times its text, within a module's memory.
const largestCompact = 2 << 20

// Compact parses code into the form that package sdk/tree reads. What does not parse becomes a node
// of the kind ERROR. The path, which may be empty, tells dialects apart.
func Compact(name, path, text string) (string, error) {
	switch embedded := language.For(path).Embedded; {
	case len(text) > largestCompact:
		return "", fmt.Errorf("it is larger than %d MiB", largestCompact>>20)
	case name == "go":
		return compactGo(text), nil
	case embedded.Code != "":
		return compactTree(embedded.Languages[0], "", codeIn(text, embedded.Code))
	}
	return compactTree(name, path, text)
}

// Root is the tree of a piece of code.
func Root(language, code string) (tree.Node, error) {
	data, err := Compact(language, "", code)
	if err != nil {
		return tree.Node{}, err
	}
	return tree.Read(data, code), nil
}

// codeIn blanks the markup around the pieces of code, and starts a new line after each.
func codeIn(text, piece string) string {
	code := bytes.Repeat([]byte(" "), len(text))
	for _, at := range regexp.MustCompile(piece).FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			copy(code[at[2]:], text[at[2]:at[3]]+"\n")
		}
	}
	return string(code)
}

// Kinds lists the kinds of named node in a language's trees. It is nil if this program cannot parse it.
func Kinds(language string) []string {
	if language == "go" {
		return goKinds()
	}
	return treeKinds(language)
}

// Fields lists the roles that a language's nodes can have in their parents.
func Fields(language string) []string {
	if language == "go" {
		return goFields()
	}
	return treeFields(language)
}
