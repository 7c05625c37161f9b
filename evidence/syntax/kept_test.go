package syntax

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestAKeptOutlineIsTheParsedOne(t *testing.T) {
	paths, _ := filepath.Glob("testdata/sample*.*")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range [][]byte{data, data[:len(data)/2], nil} {
			writer := codec{text: string(source)}
			parsed := Parse(path, writer.text, Options{Tests: true})
			writer.outline(&parsed)
			var kept Outline
			(&codec{text: string(source), data: writer.data, reading: true}).outline(&kept)
			if diff := cmp.Diff(parsed, kept, cmp.AllowUnexported(Symbol{}), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s:\n%s", path, diff)
			}
		}
	}
}
