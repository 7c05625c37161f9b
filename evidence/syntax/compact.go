package syntax

import "fmt"

// largestCompact keeps a tree, which takes up to twenty times its text, within a module's memory.
const largestCompact = 2 << 20

// Compact parses code into the form that package sdk/tree reads. What does not parse becomes a node
// of the kind ERROR. The path, which may be empty, tells dialects apart.
func Compact(language, path, text string) (string, error) {
	switch {
	case len(text) > largestCompact:
		return "", fmt.Errorf("it is larger than %d MiB", largestCompact>>20)
	case language == "go":
		return compactGo(text), nil
	}
	return compactTree(language, path, text)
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
