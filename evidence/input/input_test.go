package input_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/input"
)

func TestEveryEncodingReadsTheSame(t *testing.T) {
	for _, saved := range []string{"é\n", "\ufeffé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := input.Read(strings.NewReader(saved), "f", 3); string(got) != "é\n" || err != nil {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}

func TestWhatCannotBeReadIsBadInput(t *testing.T) {
	if _, err := input.Read(strings.NewReader("1234"), "f", 3); !errors.Is(err, input.ErrBad) || !strings.Contains(err.Error(), "limit of 3") {
		t.Errorf("a long text gives %v", err)
	}
	if _, err := input.ReadFile(filepath.Join(t.TempDir(), "none"), 3); !errors.Is(err, input.ErrBad) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := input.ReadFile("input_test.go", 3); !errors.Is(err, input.ErrBad) || !strings.Contains(err.Error(), "limit of 3") {
		t.Errorf("a long file gives %v", err)
	}
	if _, err := input.ReadFile(t.TempDir(), 3); !errors.Is(err, input.ErrBad) {
		t.Errorf("a folder gives %v", err)
	}
}

func TestFaultsShowTheFirstTwentyAndACount(t *testing.T) {
	var faults input.Faults
	if faults.Err() != nil {
		t.Error("no fault is an error")
	}
	for i := range 23 {
		faults.Add(input.Pointer("", i, "id"), "is %s", "wrong")
	}
	err := faults.Under("/list").Err()
	if !errors.Is(err, input.ErrBad) || !strings.HasSuffix(err.Error(), "\n- /list/19/id: is wrong\nand 3 more") {
		t.Errorf("got %v", err)
	}
}

func TestNearestKnowsSlipsAndShortenedNames(t *testing.T) {
	known := []string{"scope", "profile", "finding_candidates"}
	for name, want := range map[string]string{"porfile": "profile", "SCOPE": "scope", "candidates": "finding_candidates"} {
		if got := input.Nearest(name, known, 1); got[0] != want {
			t.Errorf("%s is nearest to %s, want %s", name, got, want)
		}
	}
}
