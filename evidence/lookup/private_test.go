package lookup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAPrivateNameIsNotItsPublicNamesake(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"a.js": "class R {\n  #status = 1\n  status() {\n    other.status = this.#status\n  }\n}\n"})
	repo.Commit(testkit.Files{"b.js": "r.status()\n"})
	reader := lookup.New(pin(t, repo.Dir, "HEAD"))
	for ref, want := range map[string]int{"uses:#status": 1, "uses:this.#status": 1, "uses:status": 2} {
		if answer, err := reader.Read(t.Context(), lookup.Request{Ref: ref}); err != nil || answer.Total != want {
			t.Errorf("%s: got %v and:\n%s", ref, err, answer.Text())
		}
	}
}

func TestAHashMeansPrivateOnlyWhereANameHasIt(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.ts": "class Reply {\n  #status = 200\n  status(r) {\n    r.status = this.#status\n    return #status in r\n  }\n  send(r) { r.status() }\n}\n",
		"a.rb": "class Job\n  def status\n  end\n  def halt\n  end\nend\nJob.new.halt\n",
		"b.rb": "class Row\n  def ok?\n  end\n  def ok\n  end\n  def ok=(v)\n  end\n  attr_accessor :size\nend\n",
		"a.cc": "Box::Box() {}\nBox::~Box() {}\nBag::Bag() {}\n",
		"a.rs": "macro_rules! twice { () => {} }\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:#status": " a.ts:2", "def:Reply.#status": " a.ts:2", "uses:#status": " a.ts:4 a.ts:5", "uses:this.#status": " a.ts:4 a.ts:5",
		"uses:Reply.#status": " a.ts:4 a.ts:5", "def:Job#status": " a.rb:2", "def:#halt": " a.rb:4", "uses:#halt": " a.rb:7",
		"def:ok?": " b.rb:2", "def:Row#ok=": " b.rb:6", "def:Box::~Box": " a.cc:2", "def:twice!": " a.rs:1", "def:size=": " b.rb:8",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, ref).Found {
			fmt.Fprint(&got, " ", found.Path, ":", found.StartLine)
		}
		if got.String() != want {
			t.Errorf("%s found%s", ref, &got)
		}
	}
	if text := read(t, reader, "def:Bag::~Bag").Text(); !strings.Contains(text, "no definition") {
		t.Errorf("a constructor passes for the destructor:\n%s", text)
	}
}
