package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Clone is the path of a public repository's clone in the folder that QA_ORCH_CLONES names.
// Only benchmarks may ask for one, since every test has to run in CI, which has none.
func Clone(b *testing.B, name string) string {
	b.Helper()
	clones := os.Getenv("QA_ORCH_CLONES")
	if clones == "" {
		b.Skipf("needs QA_ORCH_CLONES: a folder with a clone of %s", name)
	}
	return filepath.Join(clones, name)
}
