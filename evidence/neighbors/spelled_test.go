package neighbors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAStaleUseNeedsNoGrammar(t *testing.T) {
	const php, ruby, python = "<?php\nfunction NAME($a) {\n}\n", "def NAME(a)\nend\n", "def NAME(a):\n    pass\n"
	cases := []struct{ lib, declaration, user, use string }{
		{".php", php, ".blade.php", "{{ NAME($a) }}"},
		{".php", php, ".twig", "{{ NAME(a) }}"},
		{".rb", ruby, ".haml", "= NAME 1"},
		{".py", python, ".pyx", "NAME(1)"},
		{".py", python, ".html", "<p>{{ NAME(1) }}</p>"},
		{".py", python, "", "#!/usr/bin/env python3\nNAME(1)"},
		{".js", "function NAME() {\n}\n", ".erb", `<a onclick="NAME()">`},
		{".ex", "defmodule Shop.Cart do\n  def NAME(a) do\n  end\nend\n", ".exs", "Shop.Cart.NAME(1)"},
		{".scala", "object L:\n  def NAME(a: Int) = a\n", ".scala", "val x = L.NAME(1)"},
		{".sol", "contract A {\n function NAME() public {\n }\n}\n", ".sol", "contract B { function f() public { a.NAME(); } }"},
		{".cs", "class A {\n  T NAME<T>() {\n  }\n}\n", ".cs", "class B { int F() { return a.NAME<int>(); } }"},
		{".m", "@implementation A\n- (void)NAME:(int)a {\n}\n@end\n", ".m", "void f() { [a NAME:1]; }"},
		{".pl", "sub NAME {\n}\n", ".pl", `s/"//g; NAME(1);`},
		{".sh", "NAME()\n{\n  :\n}\n", "", "#!/bin/sh\nx=\"$(NAME)\""},
		{".lua", "function M.NAME()\nend\n", ".lua", "m.NAME()"},
		{".sql", "CREATE OR REPLACE FUNCTION NAME(a int)\n", ".sql", "select NAME(1);"},
		{".R", "NAME <- function(a) a\n", ".R", "NAME(1)"},
		{".hs", "NAME :: Int\nNAME = 1\n", ".hs", "main = print NAME"},
		{".ps1", "function Get-NAME {\n}\n", ".ps1", "Get-NAME 1"},
		{".tf", "variable \"NAME\" {\n}\n", ".tf", "x = var.NAME"},
	}
	for _, isRenamed := range []bool{true, false} {
		base, head := testkit.Files{}, testkit.Files{}
		var want, got []string
		for i, c := range cases {
			named := strings.NewReplacer("NAME", fmt.Sprintf("old_name%c", 'a'+i)).Replace
			lib, user := fmt.Sprint("lib", i, c.lib), fmt.Sprint("use", i, c.user)
			base[lib], base[user], head[lib], want = named(c.declaration), named(c.use)+"\n", "\n", append(want, user)
			if isRenamed {
				head[lib] = strings.ReplaceAll(c.declaration, "NAME", "other")
			}
		}
		for _, n := range discover(t, testkit.NewRepo(t, base, head)).Neighbors {
			if n.Relation == "stale_use" {
				got = append(got, n.Path)
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
			t.Errorf("renamed %v: %s", isRenamed, diff)
		}
	}
}

func TestASpellingAloneIsNotStale(t *testing.T) {
	base := testkit.Files{
		"lib.sh": "moved_away() {\n  :\n}\nrun() {\n  :\n}\nonly_told() {\n  :\n}\nsome_tool -x\n",
		"use.sh": "moved_away\nrun\n# only_told\nsome_tool\n", "NEWS": "only_told\n", "a.md": "only_told\n",
		"a.cs": "class A {\n  public override string ToString() {\n  }\n}\n", "b.cs": "var s = n.ToString();\n",
		"own.lua": "function only_told()\nend\nonly_told()\n",
	}
	if got := summary(discover(t, testkit.NewRepo(t, base, testkit.Files{"lib.sh": "\n", "a.cs": "class A {\n}\n", "new.sh": "moved_away() { true; }\n"}))); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestABladeViewIsACaller(t *testing.T) {
	base := testkit.Files{"lib.php": "<?php\nfunction format_price($n) {\n}\n", "cart.blade.php": "{{ format_price($total) }}\n"}
	got := summary(discover(t, testkit.NewRepo(t, base, testkit.Files{"lib.php": "<?php\nfunction format_price($n, $unit) {\n}\n"})))
	if !slices.Equal(got, []string{"caller format_price cart.blade.php:1-1"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPlainNameIsStaleWhereItsScopeIsKnown(t *testing.T) {
	base := testkit.Files{"a.scala": "object L:\n  def total = 1\n", "b.scala": "val x = L.total\n", "a.swift": "let limit = 1\n", "b.swift": "print(limit)\n"}
	got := summary(discover(t, testkit.NewRepo(t, base, testkit.Files{"a.scala": "object L:\n  def sum = 1\n", "a.swift": "let most = 1\n"})))
	if !slices.Equal(got, []string{"stale_use total b.scala:1-1", "stale_use limit b.swift:1-1"}) {
		t.Errorf("got %q", got)
	}
}
