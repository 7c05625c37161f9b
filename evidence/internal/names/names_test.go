package names_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

func TestAccess(t *testing.T) {
	for _, c := range []struct {
		path, line string
		want       names.Access
	}{
		{"a.c", "c->slot = 1;", names.Write}, {"a.c", "c->slot[i] |= 1;", names.Write}, {"a.c", "++c.slot;", names.Write},
		{"a.c", "if (c->slot == 1 || c->slot <= 2) {}", names.Read}, {"a.c", "slot (1);", names.Call}, {"a.c", "x = slot != 1;", names.Read},
		{"a.go", "a := Cart{slot: 1}", names.Write}, {"a.js", "this.#slot.push(1)", names.Write}, {"a.js", "a = slot => 1", names.Read},
		{"a.js", "import { slot } from './a'", names.Import}, {"a.py", `print(f"{slot()}")`, names.Call}, {"a.rb", "puts slot", names.Call},
		{"a.rb", "@slot ||= 1", names.Write}, {"a.php", "<?php $this->slot = 1;", names.Write}, {"a.rs", "slot::<u8>(1)", names.Call},
		{"a.go", "c.slot, err = f()", names.Write}, {"a.go", "if c.slot, ok = m[k]; ok {", names.Write}, {"a.go", "f(c.slot, a == 1)", names.Read},
		{"a.py", "a, self.slot, b = f()", names.Write}, {"a.py", "self.slot: list[int] = []", names.Write}, {"a.py", "del self.slot", names.Write},
		{"a.py", "f(self.slot, a = 1)", names.Read}, {"a.py", "if self.slot: a = 1", names.Read}, {"a.py", "a[self.slot] = 1", names.Read},
		{"a.js", "[this.slot, a] = f()", names.Write}, {"a.js", "slot, a = 1", names.Read}, {"a.rb", "@slot, @a = 1, 2", names.Write},
		{"a.rs", "(self.slot, a) = f();", names.Write}, {"a.c", "slot, a = 1;", names.Read},
		{"a.c", "if (--c->next->slot == 0) {}", names.Write}, {"a.php", "<?php ++self::$slot;", names.Write}, {"a.js", "--this.#slot", names.Write},
		{"a.c", "x = c->slot - 1;", names.Read}, {"a.cc", "delete c->slot;", names.Write}, {"a.go", "func f() { c.slot, _ = g() }", names.Write},
		{"a.py", "with open(p) as self.slot:", names.Write}, {"a.py", "with a() as (b, self.slot), c:", names.Write}, {"a.py", "with self.slot as a:", names.Read},
		{"a.py", "with a as b, self.slot:", names.Read}, {"a.py", "for a, self.slot in b:", names.Write}, {"a.py", "for a in self.slot:", names.Read},
		{"a.py", "[a for a in b if self.slot in a]", names.Read}, {"a.py", "import a as slot", names.Import},
		{"a.ts", "for (this.slot of a) {}", names.Write}, {"a.ts", "this.slot! = 1", names.Write}, {"a.ts", "(this.slot as any) = 1", names.Write},
		{"a.ts", "(this.slot as any).a = 1", names.Read}, {"a.ts", "a = b as slot", names.Read}, {"a.rs", "for a in slot..=9 {}", names.Read},
		{"a.php", "<?php $this->slot .= 'a';", names.Write}, {"a.php", "<?php unset($a, $this->slot);", names.Write}, {"a.php", "<?php unset($a[$this->slot]);", names.Read},
		{"a.php", "<?php list($this->slot, $a) = $b;", names.Write}, {"a.php", "<?php foreach ($a as $k => $this->slot) {}", names.Write},
		{"a.php", "<?php foreach ($this->slot as $a) {}", names.Read}, {"a.php", "<?php unset($this->slot[$a]);", names.Write},
		{"a.rb", "rescue Error => @slot", names.Write}, {"a.rb", "@slot =~ /a/", names.Read}, {"a.c", "slot =~a;", names.Write},
		{"a.py", "__all__ = ['slot']", names.Import},
	} {
		var got names.Access
		for _, use := range names.NewFile(c.path, c.line).UsesOn(syntax.Span{Start: 1, End: 1}) {
			if use.Name == "slot" && got == "" {
				got = use.Access
			}
		}
		if got != c.want {
			t.Errorf("%s is a %q, want a %q", c.line, got, c.want)
		}
	}
}

func TestNamesInStrings(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			`rs println!("at most {slot} tries")`, `rs write!(f(a, "b"), r#"{{{slot:?}}}"#)`, `rs format!("{:>slot$}", a)`, `rs format!("{a:+08.slot$e}")`,
			`rs format!("{0:slot$.2}", a)`, "rs assert_eq!(\n a,\n \"b\",\n \"c\n{slot}\"\n)", `rs info!(target: "a", "{slot}")`, `rs #[error("{slot}")]`,
			`rs #[serde(rename = "a", default = "b::slot")]`,
			"py __all__ = [\n 'a',\n 'slot',\n]", `py def f(a: int, b: "slot" = 1): pass`, `py def f() -> "list[slot]": pass`, `py a: "slot" = 1`,
			`py def f(a: Optional["slot"]): pass`, `py self.a: dict[str, list["slot"]] = {}`, `rb before_action :a, only: %i[b slot]`,
		},
		false: {
			`rs println!("slot {{slot}} {a:slot} \u{slot}")`, `rs f("{slot}")`, `rs println!("{}", "{slot}")`, `rs println!("{}", f("{slot}"))`,
			`rs assert_eq!(f(a, b), "{slot}")`, `rs vec!["{slot}"]`, `rs L!("{slot}")`, `rs if !("{slot}" == a) {}`, `rs assert!(a == "{slot}")`, `rs #[serde(rename = "slot")]`,
			"py a = {\n b: 'slot',\n}", `py def f(a: str = "slot"): pass`, `py a: Literal["slot"] = 1`, `py if a: b["slot"] = 1`, `py f(lambda a: "slot")`,
			`py def f(a=lambda b: "slot"): pass`, `py a: "Literal['slot']"`, `py a = Color["slot"]`, `rb %w[slot]`,
		},
	} {
		for _, text := range texts {
			extension, code, _ := strings.Cut(text, " ")
			file := names.NewFile("a."+extension, code)
			if got := slices.ContainsFunc(file.UsesOn(syntax.Span{Start: 1, End: file.Lines().Count()}), func(u names.Use) bool { return u.Name == "slot" }); got != want {
				t.Errorf("slot is used: %t, in\n%s", got, code)
			}
		}
	}
}

func FuzzUses(f *testing.F) {
	f.Add("func (c *Cart[T]) Total() {\n\tc.items.Len()\n}")
	f.Add("class Cart:\n  def self.total(a)\n    '''\n")
	f.Add("#if A\nclass B : C { B() : d(1) {\n#else\ntypedef struct { int (*e)(); } f;\n#define G \\\n")
	f.Fuzz(func(t *testing.T, text string) {
		for extension := range strings.FieldsSeq("go py rb rs ts java cc php kt swift ex") {
			file, index := names.NewFile("a."+extension, text), &names.Index{}
			for _, use := range file.UsesOn(syntax.Span{Start: 1, End: file.Lines().Count()}) {
				_, _, _ = use.BoundAt(), use.IsThroughImport(), use.MayBeMember()
				found, _ := index.Resolve(use)
				for _, d := range append(found, file.Definitions(use.Name)...) {
					if header := d.Header(); d.Start < 1 || d.End > file.Lines().Count() || !d.Contains(header) || d.Arity() < -1 || use.Arity() < -1 {
						t.Fatalf("%s: %+v has the header %v", extension, d.Symbol, header)
					}
				}
			}
		}
	})
}

func TestLocalVariables(t *testing.T) {
	for text, want := range map[string]bool{
		"go func f(a, slot int) {\n\tg(slot)\n}": true, "go func f() {\n\tslot, err := g()\n\tg(slot)\n}": true, "go func f() {\n\tif slot = 1; true {\n\t\tg(slot)\n\t}\n}": false,
		"py @mark(slot)\n@other\ndef f():\n    pass\n": false,
		"go func f(a slot) {\n\tg(slot)\n}":            false, "go func f() {\n\ta := slot\n\tg(slot)\n}": false,
		"c void f(int *slot) {\n  g(slot);\n}": true, "c void f() {\n  long slot = 1;\n  g(slot);\n}": true, "c void f() {\n  slot = 1;\n  g(slot);\n}": false,
		"c void f() {\n  a = b * slot;\n  g(slot);\n}": false, "c void f(slot *a) {\n  g(slot);\n}": false, "c int f() {\n  if (a) return slot;\n  g(slot);\n}": false,
	} {
		extension, code, _ := strings.Cut(text, " ")
		file, got := names.NewFile("a."+extension, map[string]string{"go": "package a\n"}[extension]+code), false
		for _, use := range file.UsesOn(syntax.Span{Start: 1, End: file.Lines().Count()}) {
			if use.Name == "slot" {
				got = use.BoundAt() > 0
			}
		}
		if got != want {
			t.Errorf("slot is local: %t, in\n%s", got, code)
		}
	}
}

func TestAComponentsStyleUsesOnlyWhatItBinds(t *testing.T) {
	const text = "<script>\nslot('<style>')\nslot()\n</script>\n<style scoped>\n.slot { grid-area: slot }\na { color: v-bind(slot) }\n</style>\n"
	for _, name := range []string{"a.vue", "a.svelte"} {
		var lines []int
		for _, use := range names.NewFile(name, text).UsesOn(syntax.Span{Start: 1, End: 8}) {
			if use.Name == "slot" {
				lines = append(lines, use.Line)
			}
		}
		if !slices.Equal(lines, []int{2, 3, 7}) {
			t.Errorf("%s uses slot on lines %v", name, lines)
		}
	}
}
