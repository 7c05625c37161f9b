//go:build !cgo

package syntax

import "errors"

func compactTree(_, _, _ string) (string, error) {
	return "", errors.New("this qa-orch was built without cgo, and parses only Go; install a release")
}

func treeKinds(string) []string  { return nil }
func treeFields(string) []string { return nil }
