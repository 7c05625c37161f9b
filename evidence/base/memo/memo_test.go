package memo

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func use(t *testing.T, dir string) *store {
	Use(dir)
	s := Of("").store
	t.Cleanup(func() {
		if Stop(); s != nil {
			_, _ = s.table.Close(), s.values.Close()
		}
	})
	return s
}

const count = 2000

func valueOf(i int) string { return strings.Repeat(strconv.Itoa(i), i%7) }

func fill() {
	for i := range count {
		Of("test", strconv.Itoa(i)).Put(valueOf(i))
	}
}

// hits counts the values that are there, and fails on a wrong one.
func hits(t *testing.T) (n int) {
	for i := range count {
		if value, found := Of("test", strconv.Itoa(i)).Get(); found {
			if n++; value != valueOf(i) {
				t.Fatalf("value %d is %q", i, value)
			}
		}
	}
	return n
}

func TestResultsOutliveTheRunButNotTheBuild(t *testing.T) {
	dir := t.TempDir()
	use(t, dir)
	fill()
	next := use(t, dir)
	if n := hits(t); n != count {
		t.Errorf("the next run finds %d", n)
	}
	if Of("test", "1", "2").key == Of("test", "12").key {
		t.Error("inputs run together")
	}
	if next.build[0]++; hits(t) != 0 {
		t.Error("another build finds results")
	}
}

func TestDamageIsAMissAndHeals(t *testing.T) {
	for _, name := range []string{"table", "values"} {
		dir := t.TempDir()
		use(t, dir)
		fill()
		data, _ := os.ReadFile(filepath.Join(dir, name))
		random := rand.New(rand.NewPCG(1, 2))
		for range len(data) / 50 {
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		if err := os.WriteFile(filepath.Join(dir, name), data[:len(data)*3/4], 0o600); err != nil {
			t.Fatal(err)
		}
		if n := hits(t); n == 0 || n == count {
			t.Errorf("with damaged %s, %d are found", name, n)
		}
		if fill(); hits(t) < count*99/100 {
			t.Errorf("damaged %s do not heal", name)
		}
	}
}

func TestAFullStoreStartsAgain(t *testing.T) {
	s := use(t, t.TempDir())
	if err := os.Truncate(s.values.Name(), maxBytes); err != nil {
		t.Fatal(err)
	}
	fill()
	if info, _ := s.values.Stat(); info.Size() > 1<<20 || hits(t) != count-1 {
		t.Errorf("%d bytes hold %d values", info.Size(), hits(t))
	}
}

func TestAFolderThatCannotBeMadeKeepsNothing(t *testing.T) {
	use(t, filepath.Join(os.Args[0], "under a file"))
	if fill(); hits(t) != 0 {
		t.Error("something was kept")
	}
}

func TestAValueComesBackWhole(t *testing.T) {
	type leaf struct {
		name  string
		shown bool
	}
	type tree struct {
		Number        int
		leaves, empty []leaf
		absent        []string
	}
	use(t, t.TempDir())
	text := strings.Repeat("long text ", 1000)
	want := tree{Number: -300, leaves: []leaf{{text[5:], true}, {"apart", false}, {text[:0], true}}, empty: []leaf{}, absent: nil}
	Keep(Of("tree").Within(text), func() tree { return want })
	if got := Keep(Of("tree").Within(strings.Clone(text)), func() tree { return tree{} }); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if kept, _ := Of("tree").Get(); len(kept) > 50 {
		t.Errorf("%d bytes are kept, though the text is at hand", len(kept))
	}
}
