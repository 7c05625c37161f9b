package plaintext_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

func TestEveryEncodingReadsTheSame(t *testing.T) {
	for _, saved := range []string{"é\n", "\ufeffé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := plaintext.Read(strings.NewReader(saved), "f", 3); string(got) != "é\n" || err != nil {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}

func TestWhatCannotBeReadIsBadInput(t *testing.T) {
	if _, err := plaintext.Read(strings.NewReader("1234"), "f", 3); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), "limit of 3") {
		t.Errorf("a long text gives %v", err)
	}
	if _, err := plaintext.ReadFile(filepath.Join(t.TempDir(), "none"), 3); !errors.Is(err, fault.ErrBad) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := plaintext.ReadFile("plaintext_test.go", 3); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), "limit of 3") {
		t.Errorf("a long file gives %v", err)
	}
	if _, err := plaintext.ReadFile(t.TempDir(), 3); !errors.Is(err, fault.ErrBad) {
		t.Errorf("a folder gives %v", err)
	}
}
