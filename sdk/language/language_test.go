package language_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/sdk/language"
)

func TestOfAndIsTest(t *testing.T) {
	for _, c := range []struct {
		path, language string
		isTest         bool
	}{
		{"cmd/main.go", "go", false},
		{"cmd/main_test.go", "go", true},
		{"latest.go", "go", false},
		{"web/App.TSX", "typescript", false},
		{"web/App.spec.tsx", "typescript", true},
		{"pkg/test_api.py", "python", true},
		{"pkg/contest.py", "python", false},
		{"spec/support/helper.rb", "ruby", true},
		{"spec/openapi.yaml", "yaml", false},
		{"Gemfile", "ruby", false},
		{"src/test/java/Fixture.java", "java", true},
		{"AppTests/Login.swift", "swift", true},
		{"Dockerfile.dev", "dockerfile", false},
		{"LICENSE", "", false},
	} {
		if got, isTest := language.Of(c.path), language.IsTest(c.path); got != c.language || isTest != c.isTest {
			t.Errorf("%s is %q, test %v", c.path, got, isTest)
		}
	}
}
