package lookup_test

import (
	"fmt"
	"slices"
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
		"a.rs": "macro_rules! twice { () => {} }\npub mod cart;\nmod shop {\n  mod till {}\n}\nfn cart() {}\n",
		"b.cc": "namespace geo {\nint x;\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:#status": " a.ts:2", "def:Reply.#status": " a.ts:2", "uses:#status": " a.ts:4 a.ts:5", "uses:this.#status": " a.ts:4 a.ts:5",
		"uses:Reply.#status": " a.ts:4 a.ts:5", "def:Job#status": " a.rb:2", "def:#halt": " a.rb:4", "uses:#halt": " a.rb:7",
		"def:ok?": " b.rb:2", "def:Row#ok=": " b.rb:6", "def:Box::~Box": " a.cc:2", "def:twice!": " a.rs:1", "def:size=": " b.rb:8",
		"def:cart": " a.rs:6 a.rs:2", "def:shop": " a.rs:3", "def:shop::till": " a.rs:4", "def:geo": " b.cc:1",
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

func TestTheTotalsAreOfTheNameWithItsMark(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.ts": "class R {\n  #status = 1\n  status() {}\n  f() { this.#status }\n}\nr.status(r.get, r.size)\n",
		"a.rb": "def get?\nend\ndef get\nend\nr.get?\nr.get\n",
		"a.py": "r.get()\n@lib.cached\ndef f(): pass\n",
		"a.md": "status get\n#status get?\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]int{"#status": 3, "R.#status": 3, "get?": 3, "r.get?": 3, "size?": 1, "@cached": 1} {
		if answer := read(t, reader, "uses:"+name); accounted(answer) != want || answer.Total != 1 {
			t.Errorf("want %d lines with one use:\n%s", want, answer.Text())
		}
	}
}

func TestANameIsMatchedWhole(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.js":  "function $q() {}\nfunction q() {}\nconst q$ = $q()\nclass P {\n  $get() { q() }\n  a$b() { this.$get(q$) }\n}\np.a$b()\n",
		"b.js":  "function f() { ({a: this.x} = o);\n({\n  a: this.x,\n  b: {c},\n} = o);\nf({a: this.x}, {b} = o);\n({a = this.x} = o) }\n",
		"a.php": "<?php\nclass C {\n  public $size;\n}\n",
		"a.kt":  "class T {\n  fun `adds two, non-null (really)`() {}\n  fun `adds three`() {}\n  fun adds() {}\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:$q": " 1 function $q", "def:q": " 2 function q", "def:q$": " 3 value q$", "def:P.$get": " 5 function P.$get", "def:get": "", "def:a$b()": " 6 function P.a$b",
		"uses:$q": " 3 call q$", "uses:q": " 5 call P.$get", "uses:q(a)": " 5 call P.$get", "uses:this.$get": " 6 call P.a$b", "uses:a$b": " 8 call ",
		"uses:x": " 1 write f 3 write f 6 read f 7 read f", "def:$size": " 3 field C.size", "def:C::$size": " 3 field C.size",
		"def:`adds three`": " 3 function T.`adds three`", "def:T.`adds three`": " 3 function T.`adds three`", "def:adds": " 4 function T.adds", "def:`adds`": " 4 function T.adds",
		"def:`adds two, non-null (really)`": " 2 function T.`adds two, non-null (really)`", "def:`adds four`": "",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, ref).Found {
			fmt.Fprint(&got, " ", found.StartLine, " ", found.Kind, " ", found.Name)
		}
		if got.String() != want {
			t.Errorf("%s found%s", ref, &got)
		}
	}
}

func TestEveryFormOfDeclarationIsFound(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.c":   "struct debugger {\n  int forked;\n} ldb;\nstatic struct {\n  int expires;\n} totals;\n",
		"b.c":   "EXPORT(x) int STRANGE y z;\nstruct shared {\n  robj *ok, *nil_reply[4],\n    *pong, *last;\n};\ntypedef void *(*copier)(int a, int b);\n",
		"a.php": "<?php\ndefined('DATA_PATH') or define('DATA_PATH', '/data');\n// define('DATA_PATH', '/old');\n",
		"a.ts":  "export const {\n  handlers: { GET, POST: post },\n  signIn = noop,\n  ...others\n} = make();\nexport const [useA, [useB = 1]] = make();\n",
		"a.py":  "type Alias = int\ntype Pair[T] = tuple[T, T]\n[first, *tail] = make()\nLOW = MID = TOP = 1\n",
		"a.rs":  "trait Sink {\n  type Failure: Error;\n}\n",
		"a.rb":  "class Params\n  alias_method :to_plain, :to_h\nend\n",
		"a.kt":  "class Bytes {\n  ) unsound\n\n  override fun digest() =\n    common()\n\n  fun <T> List<T>.tidy(): Int = 1\n\n  fun whole(\n    a: Int,\n  ) {\n  }\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]string{
		"forked": "2-2 debugger.forked", "expires": "5-5 totals.expires", "ok": "3-4 shared.ok", "nil_reply": "3-4 shared.nil_reply", "pong": "3-4 shared.pong",
		"copier": "6-6 copier", "Failure": "2-2 Sink.Failure", "to_plain": "2-2 Params.to_plain", "to_h": "", "DATA_PATH": "2-2 DATA_PATH",
		"GET": "1-5 GET", "post": "1-5 post", "signIn": "1-5 signIn", "others": "1-5 others", "handlers": "", "noop": "", "useA": "6-6 useA", "useB": "6-6 useB",
		"Alias": "1-1 Alias", "Pair": "2-2 Pair", "first": "3-3 first", "tail": "3-3 tail", "MID": "4-4 MID", "TOP": "4-4 TOP",
		"digest": "4-5 Bytes.digest", "tidy": "7-7 Bytes.tidy", "whole": "9-12 Bytes.whole",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, "def:"+name).Found {
			fmt.Fprint(&got, found.StartLine, "-", found.EndLine, " ", found.Name)
		}
		if got.String() != want {
			t.Errorf("def:%s found %q", name, &got)
		}
	}
}

func TestWhatIsOnlyAssignedOrPassedIsDefined(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.py": `class Cart:
    limit = 1
    def clear(self, other):
        self.items = self.seen = None
        self.limit = other.owner = 2
        self.log.append(self.tax)
    def __init__(self):
        self.items: list = make(
            1)
        self.low, self.high = 1, 2
        self.items = []
class Big(Cart):
    def fill(self):
        self.seen = 1
`,
		"a.js":  "class Row {\n  constructor() {\n    this.cells = []\n  }\n}\nrun(function first() {}, function last() {})\nconst same = function same() {\n}\n",
		"a.rb":  "class Job\n  def start\n    @began ||= now\n  end\nend\n",
		"a.php": "<?php\nclass Page {\n  function __construct() {\n    $this->title = '';\n  }\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]string{
		"items": " 8-9 Cart.items", "self.high": " 10-10 Cart.high", "Big.low": " 10-10 Cart.low", "seen": " 4-4 Cart.seen 14-14 Big.seen", "Big.seen": " 14-14 Big.seen",
		"limit": " 2-2 Cart.limit", "owner": "", "log": "", "tax": "", "Row.cells": " 3-3 Row.cells", "@began": " 3-3 Job.began", "title": " 4-4 Page.title",
		"first": " 6-6 first", "last": " 6-6 last", "same": " 7-8 same",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, "def:"+name).Found {
			fmt.Fprint(&got, " ", found.StartLine, "-", found.EndLine, " ", found.Name)
		}
		if got.String() != want {
			t.Errorf("def:%s found %q", name, &got)
		}
	}
}

func TestCThatNoGrammarReadsKeepsItsNames(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.cc": `EXPORT(x) int STRANGE y z;
typedef int
  (*on_key)(void *p);
typedef int (WINAPI *on_exit)(int);
API int (guarded)(int x) { return x; }
void (*handler(int sig))(int) { return 0; }
static int (*const table[2])(int) = { a, b };
void walk(int (*each)(void)) {}
struct Box {
  Box(int n) : Base(n), size_(f(n)),
      next_{0} {
    resize(n);
  }
  typedef int (Box::*Member)(int);
  using Count = unsigned;
  int operator()() { return 1; }
  int& operator[](int i);
};
bool Box::operator==(const Box& b) const { return 1; }
`,
		"b.c":  "API int (opener)(State *s) { return 0; }\n",
		"a.rb": "class Request\n  module Helpers\n    def type\n    end\n  end\nend\nclass Response\n  module Helpers\n    def type\n    end\n  end\nend\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for ref, want := range map[string]string{
		"def:on_key": "2 type on_key", "def:on_exit": "4 type on_exit", "def:guarded": "5 function guarded", "def:handler": "6 function handler",
		"def:table": "7 value table", "def:walk": "8 function walk", "def:each": "", "def:Member": "14 type Box.Member", "def:Count": "15 type Box.Count",
		"def:operator()": "16 function Box.operator()", "def:operator[]": "17 signature Box.operator[]", "def:operator==": "19 function Box.operator==",
		"uses:size_": "10 write Box.Box", "uses:next_": "11 write Box.Box", "uses:f": "10 call Box.Box", "uses:Base": "10 call Box.Box", "uses:resize": "12 call Box.Box",
		"def:opener": "1 function opener", "def:Response::Helpers#type": "9 function Helpers.type", "def:Request::Helpers.type": "3 function Helpers.type",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, ref).Found {
			fmt.Fprint(&got, found.StartLine, " ", found.Kind, " ", found.Name)
		}
		if got.String() != want {
			t.Errorf("%s found %q", ref, &got)
		}
	}
}

func TestAPackageOrModuleNarrowsAMember(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	const method, class = "\ntype App struct{}\nfunc (a *App) Start() {}\n", "class Agent:\n    def step(self):\n        pass\n"
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"events/app.go": "package events" + method, "web/app.go": "package web" + method,
		"old/service.py": class, "new/service.py": class,
		"bind.rs": "struct Options {\n  all: bool,\n}\n", "read.rs": "struct Options {\n  all: bool,\n}\n",
		"a.h": "class Plan {\n  struct Want {\n    void Clear();\n  };\n};\n", "a.cc": "void Plan::Want::Clear() {}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]string{
		"web.App.Start": " web/app.go", "events.(*App).Start": " events/app.go", "web.App.Start(ctx)": " web/app.go", "other.App.Start": " events/app.go web/app.go",
		"Agent().step": " new/service.py old/service.py", "old.service.Agent.step": " old/service.py", "old.service.Agent": " old/service.py", "crate::read::Options::all": " read.rs", "Plan::Want::Clear": " a.cc a.h",
	} {
		var got strings.Builder
		for _, found := range read(t, reader, "def:"+name).Found {
			fmt.Fprint(&got, " ", found.Path)
		}
		if got.String() != want {
			t.Errorf("def:%s found%s", name, &got)
		}
	}
}

func TestANamesakeHidesNoDeclaration(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"Level.java": "enum Level {\n  INFO(1),\n  ERROR(2);\n}\n",
		"Tier.kt":    "enum class Tier(val n: Int) {\n  Gold(2);\n}\nval String.slug: String get() = trim()\n",
		"Suit.php":   "<?php\nenum Suit {\n  case Hearts;\n  const Wild = self::Spades;\n}\n",
		"Rank.php":   "<?php\nenum Rank {\n  case Ace;\n  const High = [self::King, self::Queen, self::Jack];\n}\n) unsound\n",
		"a.go":       "package a\n\ntype A struct {\n\tsync.Mutex\n\t*b.Pool[c.D] `json:\"-\"`\n}\n",
		"b.go":       "package b\n\ntype Mutex int\ntype Pool int\n",
		"Other.java": "class Other {\n  int ERROR = 1;\n  int Gold = 2;\n  int slug = 3;\n  int Hearts = 4;\n  int Wild = 5;\n}\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]int{"Mutex": 2, "A.Mutex": 1, "Pool": 2, "Spades": 0, "High": 1, "Queen": 0, "Jack": 0} {
		if answer := read(t, reader, "def:"+name); len(answer.Found) != want {
			t.Errorf("def:%s gave:\n%s", name, answer.Text())
		}
	}
	for _, name := range []string{"ERROR", "Gold", "slug", "Hearts", "Wild"} {
		if answer := read(t, reader, "def:"+name); len(answer.Found) != 2 {
			t.Errorf("def:%s gave:\n%s", name, answer.Text())
		}
		if answer := read(t, reader, "uses:"+name); answer.Total != 0 {
			t.Errorf("uses:%s gave:\n%s", name, answer.Text())
		}
	}
}

func TestAUseThatAnotherTypeOrPackageQualifiesIsLeftOut(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	// Each line that may be a use ends with its query.
	files := testkit.Files{
		"walk.rs": "pub struct Walk;\nimpl Walk {\n  fn new() {}\n}\nimpl Default for Walk {\n  fn default() {}\n}\ntype Stroll = Walk;\npub use Walk as Hike;\ntrait Sink {\n  fn open() {}\n}\n",
		"main.rs": `fn f<B: Make>(s: String) {
  Walk::new(); // Walk::new
  Stroll::new(); // Walk::new
  Hike::new(); // Walk::new
  B::new(); // Walk::new
  $kind::new(); // Walk::new
  let t: String = String::new();
  Default::default(); // Walk::default
  String::default();
  File::open(); // Sink::open
}
`,
		"a.py": `class Cart:
    def load(self): pass
class Big(Cart): pass
class Other(Library): pass
Chosen = pick()
def f(cart, Kind):
    Big.load() # Cart.load
    Chosen.load() # Cart.load
    Kind.load() # Cart.load
    cart.load() # Cart.load
    Other.load()
    Other.load = cart.load # Cart.load
class Cart2:
    table = [load] # Cart.load
`,
		"a.ts":       "interface Memo {\n  spread: boolean\n}\nfunction f(m) {\n  const { spread } = m // Memo.spread\n}\n",
		"memo.py":    "memo.spread # Memo.spread\n",
		"b.rs":       "struct Set {\n  fast: u8,\n}\nstruct Plan {\n  fast: u8,\n}\nimpl Plan {\n  fn f(&self) {\n    self.fast;\n    Set { fast }; // Set.fast\n    Set { fast: 1 }; // Set.fast\n  }\n}\n",
		"far.py":     "class Big: pass\n",
		"b.py":       "class Huge(far.Big): pass\nHuge.load() # Cart.load\n",
		"a.rb":       "class Job\nend\nclass Row\nend\nJob.allocate # Job.allocate\nRow.allocate\n",
		"web/web.go": "package web\n\nfunc Error() {}\n\ntype E struct{}\n\nfunc (E) Error() {}\n\nfunc f(e E) {\n\tError() // web.Error\n\te.Error()\n}\n",
		"b/b.go":     "package b\n\nimport (\n\t\"net/http\"\n\tw \"x/web\"\n)\n\nfunc f(err error) {\n\tw.Error() // web.Error\n\thttp.Error()\n\terr.Error()\n}\n",
		"c/c.go":     "package c\n\nimport . \"x/web\"\n\nfunc f() {\n\tError() // web.Error\n}\n",
	}
	reader := lookup.New(pin(t, testkit.NewRepo(t, files, testkit.Files{"z": "1\n"}).Dir, "HEAD"))
	for _, name := range []string{"Walk::new", "Walk::default", "Sink::open", "Cart.load", "Memo.spread", "Set.fast", "Job.allocate", "web.Error"} {
		answer, want := read(t, reader, "uses:"+name), 0
		for _, text := range files {
			want += strings.Count(text, " "+name+"\n")
		}
		if answer.Total != want || slices.ContainsFunc(answer.Found, func(f lookup.Found) bool {
			return !strings.Contains(f.Text, "/ "+name) && !strings.Contains(f.Text, "# "+name)
		}) {
			t.Errorf("want %d:\n%s", want, answer.Text())
		}
	}
}
