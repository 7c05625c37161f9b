package lookup_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	awsKey = "AKIA" + "Q3EGUNZ7RW5XB2LM"
	cart   = `package shop

// Cart holds items.
type Cart struct {
	// slot is where the next item goes.
	slot int
}

func (c *Cart) Add() {
	c.slot++
}

func (c *Cart) Total() int {
	return c.slot
}

func connect() { dial("` + awsKey + `") }
`
)

func pin(t testing.TB, dir, commit string) *evidence.Change {
	t.Helper()
	commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: dir, Commit: commit})
	if err != nil {
		t.Fatal(err)
	}
	change, err := commits.Diff(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func read(t testing.TB, reader *lookup.Reader, ref string) lookup.Answer {
	t.Helper()
	answer, err := reader.Read(t.Context(), lookup.Request{Ref: ref})
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func shop(t testing.TB) *testkit.Repo {
	repo := testkit.NewRepo(t, testkit.Files{
		"shop/cart.go":      cart,
		"shop/cart_test.go": "package shop\n\nfunc TestTotal(t *testing.T) {\n\tc := Cart{slot: 1}\n\tc.Total()\n}\n",
		"stats/stats.go":    "package stats\n\ntype Series struct{}\n\nfunc (s Series) Total() int { return 0 }\n\nfunc mean(s Series) { s.Total() }\n",
		"web/page.go":       "package web\n\n// c.Total()\nfunc page(c *shop.Cart) {\n\tprintln(\"c.Total()\")\n}\n",
		"web/long.go":       "package web\n\nfunc long(c *shop.Cart) {\n" + strings.Repeat("\tprintln(1)\n", 600) + "\tc.Total()\n" + strings.Repeat("\tprintln(2)\n", 50) + "}\n",
		"vendor/v/v.go":     "package v\n\nfunc Total() {}\n",
		".env":              "TOKEN=abc\n",
	})
	repo.Write(testkit.Files{"shop/cart.go": strings.Replace(cart, "return c.slot", "return c.slot + 1", 1)})
	repo.Git("commit", "-qam", "Count from one\n\n== The key was "+awsKey+"\n\nSigned-off-by: A <a@example.com>")
	repo.Commit(testkit.Files{
		"web/page.go":  "package web\n\n// c.Total()\nfunc page(c *shop.Cart) {\n\tprintln(\"c.Total()\", c.Total())\n}\n",
		"shop/cart.go": strings.NewReplacer("package shop\n", "// New.\n// Lines.\npackage shop\n", "return c.slot", "return c.slot + 1").Replace(cart),
	})
	return repo
}

var refs = []string{
	"def:Total", "def:Series.Total", "def:(*Cart).Add()", "def:Cart::slot", "def:Box.Add", "def:connect", "def:println", "def:Totl", "def:",
	"uses:slot", "uses:Cart.Total", "uses:Add", "uses:Totl", "outline:shop/cart.go", "files:shop/", "files:*.py",
	"log:shop/cart.go:16", "head:shop/cart.go:15-99", "base:web/page.go:5", "diff:web/page.go", "search:c.slot",
	"head:.env", "outline:.env", "log:.env", "head:shop/kart.go", "defs:Total",
}

func TestAnswers(t *testing.T) {
	reader := lookup.New(pin(t, shop(t).Dir, "HEAD"))
	var all strings.Builder
	for _, ref := range refs {
		all.WriteString(read(t, reader, ref).Text() + "\n")
	}
	text := regexp.MustCompile(`commit \w{12} of [\d-]+`).ReplaceAllString(all.String(), "commit ID of DATE")
	if testkit.Golden(t, "testdata/answers.txt", text); strings.Contains(text, awsKey) {
		t.Error("a secret was shown")
	}
	for ref, want := range map[string]bool{"def:Total": true, "head:shop/cart.go": true, "def:Totl": false, "uses:Add": false, "head:.env": false} {
		if read(t, reader, ref).Hit() != want {
			t.Errorf("Hit is not %t for %s", want, ref)
		}
	}
	if answer := read(t, reader, "head:.env"); !errors.Is(answer.Refused, fault.ErrBad) || answer.Holds("head:.env") {
		t.Errorf("a credential file gave %v", answer.Refused)
	}
}

func TestTheNameOfAFunctionExpressionIsNoCall(t *testing.T) {
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.ts": "export function make() {\n  use(function* pretty() {})\n  use(function pretty<T>(t: T) {})\n  return async function pretty(c) {\n    pretty(c)\n  }\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	if found := read(t, reader, "uses:pretty").Found; len(found) != 1 || found[0].StartLine != 5 {
		t.Errorf("found %v", found)
	}
}

func TestAScriptIsKnownByItsFirstLine(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{
		"bin/deploy": "#!/usr/bin/env python3\n# tax(0)\nprint(f'{tax(1)}')\n",
		"bin/setup":  "#!/bin/sh\ntax 1\n",
	}, testkit.Files{"b": "1\n"})
	repo.Git("update-index", "--chmod=+x", "bin/deploy", "bin/setup")
	repo.Git("commit", "-m", "Make the scripts executable")
	if found := read(t, lookup.New(pin(t, repo.Dir, "HEAD")), "uses:tax").Found; len(found) != 1 || found[0].Path != "bin/deploy" || found[0].StartLine != 3 {
		t.Errorf("found %v", found)
	}
}

func TestAnOperatorIsFoundByItsSigns(t *testing.T) {
	if syntax.Parse("a.rb", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.rb": "class Row\n  def [](i)\n  end\n  def []=(i, v)\n  end\n  def /(n)\n  end\n  def <<(v)\n  end\nend\n",
		"a.cc": "struct Box {\n  bool operator==(Box b) { return true; }\n  bool operator<(Box b) { return true; }\n};\nvoid Box::operator()(int n) {\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:[]=": "a.rb:4", "def:Row#[]": "a.rb:2", "def:Row./": "a.rb:6", "def:<<": "a.rb:8",
		"def:operator==": "a.cc:2", "def:Box::operator <(Box)": "a.cc:3", "def:operator()": "a.cc:5",
	} {
		if found := read(t, reader, ref).Found; len(found) != 1 || fmt.Sprint(found[0].Path, ":", found[0].StartLine) != want {
			t.Errorf("%s found %v", ref, found)
		}
	}
	if read(t, reader, "def:>=").Hit() || read(t, reader, "uses:==").Refused == nil {
		t.Error("an undefined operator is no miss, or the uses of one are not refused")
	}
}

func TestALongBodyKeepsTheLinesThatShareNamesWithTheChange(t *testing.T) {
	answer := read(t, lookup.New(pin(t, shop(t).Dir, "HEAD")), "def:long")
	if !strings.Contains(answer.Text(), "cut from head:web/long.go:3-655") || !answer.Holds("head:web/long.go:604-640") || answer.Holds("head:web/long.go:300") {
		t.Errorf("got:\n%s", answer.Text())
	}
	across := report.Location{Path: "web/long.go", StartLine: 3, EndLine: 604}
	if !answer.HoldsLocation(across) || answer.Shows(across) {
		t.Error("a citation across two excerpts must be held, though not all of it was shown")
	}
}

func TestALongBodyKeepsWhatSurroundsItsEdits(t *testing.T) {
	long := "package p\n\nfunc long() {\n" + strings.Repeat("\t_ = 1\n", 700) + "\t_ = 2\n" + strings.Repeat("\t_ = 1\n", 300) + "}\n"
	repo := testkit.NewRepo(t, testkit.Files{"a.go": long}, testkit.Files{"a.go": strings.Replace(long, "2", "3", 1)})
	answer := read(t, lookup.New(pin(t, repo.Dir, "HEAD")), "def:long")
	if !answer.Shows(report.Location{Path: "a.go", StartLine: 650, EndLine: 750}) || answer.Holds("head:a.go:400") {
		t.Errorf("shown are %v", answer.Shown())
	}
}

func TestALoneLineComesWithThoseBesideIt(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"a.go": "package p\n\nconst (\n\tlow = 1\n\thigh = 2\n\ttop = 3\n\n\tother = 4\n)\n"}, testkit.Files{"b.txt": "b\n"})
	if got := read(t, lookup.New(pin(t, repo.Dir, "HEAD")), "def:high").Text(); !strings.Contains(got, "== head:a.go:4-6 ") {
		t.Errorf("got:\n%s", got)
	}
}

func TestAnswersKeepToTheirBudgetAndCanBeCited(t *testing.T) {
	change := pin(t, shop(t).Dir, "HEAD")
	reader := lookup.New(change)
	rapid.Check(t, func(t *rapid.T) {
		asked := rapid.SliceOfN(rapid.SampledFrom(append(refs, "def:long", "head:web/long.go", "uses:println", "search:println")), 1, 5).Draw(t, "refs")
		budget := rapid.IntRange(lookup.MinBytes*len(asked), 9000).Draw(t, "budget")
		answers, err := reader.ReadAll(t.Context(), asked, budget, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i, answer := range answers {
			if budget -= len(answer.Text()); budget < 0 {
				t.Fatalf("%s is %d bytes over", asked[i], -budget)
			}
			cited := []string{}
			for _, l := range answer.Shown() {
				cited = append(cited, fmt.Sprintf("%s:%s:%d-%d", l.Side, l.Path, l.StartLine, l.EndLine))
			}
			if answer.Holds(asked[i]) {
				cited = append(cited, asked[i])
			}
			for _, ref := range cited {
				if _, err := change.Cite(t.Context(), ref); err != nil {
					t.Fatalf("%s cannot be cited: %v", ref, err)
				}
			}
		}
	})
}

func TestKnownLinesAreNotSentAgain(t *testing.T) {
	answers, err := lookup.New(pin(t, shop(t).Dir, "HEAD")).ReadAll(t.Context(), []string{"head:shop/cart.go", "def:Add"}, 9000, nil)
	if err != nil || !strings.Contains(answers[1].Text(), "shown above") || strings.Contains(answers[1].Text(), "c.slot++") {
		t.Errorf("got %v and:\n%s", err, answers[1].Text())
	}
}

func TestARecordFollowsWhatGitHolds(t *testing.T) {
	repo := shop(t)
	before := pin(t, repo.Dir, "HEAD")
	repo.Commit(testkit.Files{"shop/more.go": "package shop\n", "shop/cart.go": "package shop\n\nvar slot, Total int\n"})
	repo.Commit(testkit.Files{"notes.txt": "a\n"})
	after := pin(t, repo.Dir, "HEAD")
	for _, ref := range []string{"def:Total", "uses:Cart.slot", "outline:shop/cart.go", "files:shop/", "log:shop/cart.go:3"} {
		was, wasErr := before.Cite(t.Context(), ref)
		is, isErr := after.Cite(t.Context(), ref)
		if err := errors.Join(wasErr, isErr); err != nil || was.SHA256 == is.SHA256 {
			t.Errorf("%s has the digests %s and %s (%v)", ref, was.SHA256, is.SHA256, err)
		}
	}
}

func TestTheLogHidesThePasswordsThatTheFileHasHad(t *testing.T) {
	repo := shop(t)
	for _, step := range [][2]string{{"'heronish'", "Use heronish"}, {"read()", "Drop heronish"}, {"load()", "Load it"}} {
		repo.Commit(testkit.Files{"db.py": "password = " + step[0] + "\n"})
		repo.Git("commit", "-q", "--amend", "-m", step[1])
	}
	if text := read(t, lookup.New(pin(t, repo.Dir, "HEAD")), "log:db.py:1").Text(); !strings.Contains(text, "Use [masked]") || !strings.Contains(text, "Drop [masked]") {
		t.Errorf("got:\n%s", text)
	}
}

func TestTheLogOfAShallowCloneSaysSo(t *testing.T) {
	repo, clone := shop(t), t.TempDir()
	repo.Git("clone", "-q", "--depth=2", "file://"+repo.Dir, clone)
	if text := read(t, lookup.New(pin(t, clone, "HEAD")), "log:shop/cart.go:1-9").Text(); !strings.Contains(text, "shallow") || !strings.Contains(text, "Count from one") {
		t.Errorf("got:\n%s", text)
	}
}

func TestDefinitionsInEachLanguage(t *testing.T) {
	if syntax.Parse("a.py", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.h":     "struct Lexer {\n  bool Error(int code);\n};\n#define ALIAS other\n",
		"a.cc":    "bool Lexer::Error(int code) {\n  return false;\n}\n",
		"a.js":    "\ufeffclass Mode {\r\n  #exit() {\r\n  }\r\n}\r\nfunction outer() {\r\n  const inner = () => {\r\n  }\r\n}\r\n",
		"a.ts":    "export const api = {\n  list: () => get(1),\n}\n",
		"a.rb":    "class Cart\n  def empty?\n  end\nend\n",
		"a.php":   "<?php\nclass Page {\n  private $slot;\n}\n",
		"a.kt":    "class Base {\n  fun close() {\n  }\n}\nclass Door : Base()\nfun close() {}\n",
		"a.py":    "class Store:\n    def __init__(self):\n        self.level = 1\n",
		"a.swift": "struct View {\n  func draw() {\n  }\n}\n",
	}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:Lexer::Error": "a.cc:1-3", "def:ALIAS": "a.h:4-4", "def:Mode.#exit": "a.js:2-3", "def:Mode": "a.js:1-4", "def:outer.inner": "a.js:6-7", "def:Cart#empty?": "a.rb:2-3",
		"def:Page::$slot": "a.php:3-3", "def:Door.close": "a.kt:2-3", "def:Store.level": "a.py:3-3", "def:View.draw": "a.swift:2-3", "def:api.list": "a.ts:2-2",
	} {
		if answer := read(t, reader, ref); len(answer.Sections) < 2 || !strings.HasPrefix(answer.Sections[1].Text, "== head:"+want+" ") {
			t.Errorf("%s does not begin with %s:\n%s", ref, want, answer.Text())
		}
	}
}

func TestNamesakesAndRepeats(t *testing.T) {
	if syntax.Parse("a.kt", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.go":      "package a\n\nimport \"net\"\n\ntype Host struct {\n\tDial string\n}\n\nfunc a() { net.Dial() }\n\nfunc b(net Host) { print(net.Dial) }\n",
		"a.rb":      "def ssl?\n  @env || env\nend\nputs :ssl\nputs env\nputs ssl?\n",
		"a.kt":      "class Basket {\n  companion object { fun make() = Basket() }\n}\n",
		"Task.java": "class Task {\n  Task() {\n  }\n}\n",
		"long.go":   "package a\n\nfunc long() {\n" + strings.Repeat("\tprint(1)\n", 250) + "}\n",
	}, testkit.Files{"b.txt": "b\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"uses:Dial":       "(2 in all, 1 call, 1 read; the last 1 may be of a namesake",
		"uses:Host.Dial":  "(1 in all, 1 read; left out as a namesake's: 1",
		"uses:net.Dial":   "net.Dial()",
		"uses:ssl?":       "(1 in all, 1 call; left out as definitions: 1; files",
		"uses:@env":       "(1 in all, 1 read; files",
		"def:Basket.make": "(function Basket.make)",
		"def:long":        "head:long.go:3-254 (function long)",
	} {
		if got := read(t, reader, ref).Text(); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", ref, want, got)
		}
	}
	if got := read(t, reader, "def:Task").Text(); strings.Count(got, "Task()") != 1 {
		t.Errorf("a constructor must be shown once:\n%s", got)
	}
}
