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

func TestTheFirstLineNamesAFileThatItsNameDoesNot(t *testing.T) {
	for _, e := range []struct{ file, text, want string }{
		{"bin/deploy", "#!/usr/bin/env python3.12\r\nimport os", "python"},
		{"bin/deploy", "\ufeff#! /bin/bash -eu\n", "shell"},
		{"hook.cgi", "#!/usr/bin/env -S node --no-warnings\n", "javascript"},
		{"shop.module", "<?php\nfunction a() {}", "php"},
		{"a.rb", "#!/bin/sh\n", "ruby"},
		{"feed", "<?xml version='1.0'?>\n", ""},
		{"notes", "python is used\n", ""},
		{"run", "#!/usr/bin/awk -f\n", ""},
	} {
		if got := language.ForText(e.file, e.text).Name; got != e.want {
			t.Errorf("%s with %q: got %q, want %q", e.file, e.text, got, e.want)
		}
	}
}
