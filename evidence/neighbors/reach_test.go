package neighbors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestWhatAnEditLeadsTo(t *testing.T) {
	if syntax.Parse("a.ts", "", syntax.Options{}).Unparsed == syntax.NoCgo {
		t.Skip("tree-sitter needs cgo")
	}
	crowded := testkit.Files{
		"codec/Base.java": "class Base {\n  static int encode(int a) {\n    return a;\n  }\n}\n",
		"web/Page.java":   "class Page {\n  int show() {\n    return Base.encode(1);\n  }\n}\n",
	}
	for i := range 50 {
		crowded[fmt.Sprintf("codec/C%d.java", i)] = fmt.Sprintf("class C%d {\n  void encode() {}\n}\n", i)
	}
	for name, c := range map[string]struct {
		base, head testkit.Files
		want       string
	}{
		"through a facade and a wrapper": {
			testkit.Files{
				"Platform.java": "class Platform {\n  static long addressOf(Object b) {\n    return Native.addressOf(b);\n  }\n}\n",
				"Native.java":   "class Native {\n  static long addressOf(Object b) {\n    return readLong(b);\n  }\n}\n",
			},
			testkit.Files{"Arena.java": "class Arena {\n  long offset(Object b) {\n    return Platform.addressOf(b);\n  }\n}\n"}, "Native.java",
		},
		"the body of an interface's method": {
			testkit.Files{
				"Sink.java": "interface Sink {\n  void put(int a);\n}\n",
				"Disk.java": "class Disk implements Sink {\n  public void put(int a) {\n    throw new Error();\n  }\n}\n",
			},
			testkit.Files{"Job.java": "class Job {\n  void run(Sink sink) {\n    sink.put(1);\n  }\n}\n"}, "Disk.java",
		},
		"a far caller of a common name": {
			crowded, testkit.Files{"codec/Base.java": "class Base {\n  static int encode(int a) {\n    return -a;\n  }\n}\n"}, "web/Page.java",
		},
		"the caller of a function that is stored in a field": {
			testkit.Files{
				"store.c": "void begin_store(long n) {\n  a();\n}\n",
				"init.c":  "void init(handler *h) {\n  h->on_begin = begin_store;\n}\n",
				"range.c": "void range(handler *h) {\n  h->on_begin(-1);\n}\n",
			},
			testkit.Files{"store.c": "void begin_store(long n) {\n  b(n);\n}\n"}, "range.c",
		},
		"the caller of a wrapper": {
			testkit.Files{
				"disk.c":  "int remove_file(char *p) {\n  return 0;\n}\n",
				"clean.c": "int clean_file(char *p) {\n  return remove_file(p);\n}\n",
				"tool.c":  "void tool(char *p) {\n  if (clean_file(p) < 0) fail();\n}\n",
			},
			testkit.Files{"disk.c": "int remove_file(char *p) {\n  return -1;\n}\n"}, "tool.c",
		},
		"the caller of a method that is newly overridden": {
			testkit.Files{
				"Keys.java":   "class Keys {\n  Object choose() {\n    return null;\n  }\n}\n",
				"Cached.java": "class Cached extends Keys {\n}\n",
				"Client.java": "class Client {\n  void open(Keys keys) {\n    keys.choose();\n  }\n}\n",
			},
			testkit.Files{"Cached.java": "class Cached extends Keys {\n  Object choose() {\n    throw new Error();\n  }\n}\n"}, "Client.java",
		},
		"the listener of an event that is no longer sent": {
			testkit.Files{"bar.js": "function close(bus) {\n  bus.send('toolbarclosing')\n}\n", "tools.js": "function start(hub) {\n  hub.on('toolbarclosing', stop)\n}\n"},
			testkit.Files{"bar.js": "function close(bus) {\n}\n"}, "tools.js",
		},
	} {
		set := discover(t, testkit.NewRepo(t, c.base, c.head))
		if !slices.ContainsFunc(set.Neighbors, func(n neighbors.Neighbor) bool { return n.Path == c.want && n.IsWorthwhile() }) {
			t.Errorf("%s: %s is not among %+v", name, c.want, set.Neighbors)
		}
	}
}

func TestAFunctionThatIsNamedAlikeComesFirst(t *testing.T) {
	const body = "() {\n\tprintln(the_buffer)\n}\n"
	others := "package p\n\nvar the_buffer []byte\n\nfunc showUsage" + body + "\nfunc freeClient" + body
	set := discover(t, testkit.NewRepo(t,
		testkit.Files{"a.go": "package p\n\nfunc createClient() {\n}\n", "b.go": others},
		testkit.Files{"a.go": "package p\n\nfunc createClient() {\n\tthe_buffer = nil\n}\n"}))
	first := slices.IndexFunc(set.Neighbors, func(n neighbors.Neighbor) bool { return n.Relation == neighbors.FieldUse })
	if first < 0 || set.Neighbors[first].In != "freeClient" {
		t.Errorf("got %+v", set.Neighbors)
	}
}

func TestAFunctionToWhichTwoNamesLeadComesFirst(t *testing.T) {
	gap := strings.Repeat("\tprintln()\n", 30)
	others := "package p\n\nvar the_head, the_tail int\n\nfunc one() {\n\tprintln(the_head)\n" + gap + "}\n\nfunc other() {\n\tprintln(the_tail)\n" + gap +
		"}\n\nfunc both() {\n\tprintln(the_head)\n" + gap + "\tprintln(the_tail)\n}\n"
	set := discover(t, testkit.NewRepo(t,
		testkit.Files{"a.go": "package p\n\nfunc run() {\n}\n", "b.go": others},
		testkit.Files{"a.go": "package p\n\nfunc run() {\n\tthe_head = 0\n\tthe_tail = 0\n}\n"}))
	first := slices.IndexFunc(set.Neighbors, func(n neighbors.Neighbor) bool { return n.Relation == neighbors.FieldUse })
	if first < 0 || set.Neighbors[first].In != "both" {
		t.Errorf("got %+v", set.Neighbors)
	}
}
