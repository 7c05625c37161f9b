package inventory

import (
	"cmp"
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
)

// Framework is a test framework, with the first file that shows it to be in use.
type Framework struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Each row is a family of languages, a framework, and the texts that show it in a manifest or a test.
const frameworkTable = `go|go test|"testing"
go|testify|github.com/stretchr/testify
go|ginkgo|github.com/onsi/ginkgo
go|gomock|go.uber.org/mock|github.com/golang/mock
python|pytest|pytest
python|unittest|unittest.TestCase|from unittest import TestCase|IsolatedAsyncioTestCase
python|hypothesis|from hypothesis
python|django test|from django.test
ruby|rspec|rspec|RSpec.
ruby|minitest|minitest|Minitest::|ActiveSupport::TestCase
ruby|test-unit|test-unit|test/unit
ruby|capybara|capybara
ruby|cucumber|cucumber
javascript|jest|"jest":|@jest/globals
javascript|vitest|"vitest"|'vitest'
javascript|mocha|"mocha":
javascript|jasmine|"jasmine":|"jasmine-core":
javascript|ava|"ava":
javascript|node:test|node:test|node --test
javascript|bun test|bun:test
javascript|playwright|@playwright/test
javascript|cypress|"cypress":
javascript|testing-library|@testing-library/
javascript|detox|"detox":
java|junit|org.junit|junit:junit|<artifactId>junit
java|testng|org.testng
java|mockito|org.mockito
java|kotest|io.kotest
rust|cargo test|#[test]|#[tokio::test
swift|xctest|import XCTest
csharp|xunit|using Xunit
csharp|nunit|using NUnit
php|phpunit|phpunit/phpunit|PHPUnit\Framework
c|googletest|gtest/gtest.h`

// manifestFamily is the family of languages whose dependencies a file lists, or "".
func manifestFamily(file string) string {
	switch name := path.Base(file); name {
	case "go.mod":
		return "go"
	case "package.json":
		return "javascript"
	case "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "Pipfile":
		return "python"
	case "Gemfile", "Rakefile", ".rspec":
		return "ruby"
	case "pom.xml", "build.gradle", "build.gradle.kts":
		return "java"
	case "Cargo.toml":
		return "rust"
	case "composer.json":
		return "php"
	default:
		if strings.Contains(file, "requirements") && path.Ext(name) == ".txt" {
			return "python"
		} else if path.Ext(name) == ".gemspec" {
			return "ruby"
		}
		return ""
	}
}

func isManifest(file string) bool { return manifestFamily(file) != "" }

func frameworksIn(file, text string) []Framework {
	family := cmp.Or(manifestFamily(file), language.For(file).Family)
	var found []Framework
	for row := range strings.SplitSeq(frameworkTable, "\n") {
		row, applies := strings.CutPrefix(row, family+"|")
		if !applies {
			continue
		}
		name, marks, _ := strings.Cut(row, "|")
		for mark := range strings.SplitSeq(marks, "|") {
			if declares(text, mark) {
				found = append(found, Framework{name, file})
				break
			}
		}
	}
	return found
}

// declares says whether mark stands on a line that is neither a comment nor an indirect dependency.
func declares(text, mark string) bool {
	if !strings.Contains(text, mark) {
		return false
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[")
		if strings.Contains(line, mark) && !isComment && !strings.HasSuffix(line, "// indirect") {
			return true
		}
	}
	return false
}
