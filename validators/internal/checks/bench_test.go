package checks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// BenchmarkFile runs on files made of nothing but triggers, which is the worst case. The rate should not fall with size.
func BenchmarkFile(b *testing.B) {
	byLanguage := map[string]string{}
	for _, e := range examples(b) {
		if e.file.Status == report.Added && !e.file.Test {
			byLanguage[e.file.Language] += e.text + "\n"
		}
	}
	for path, text := range map[string]string{
		"a.go": byLanguage["go"], "a.py": byLanguage["python"], "a.ts": byLanguage["typescript"],
		"joined.php": "<?php $q = 'SELECT a FROM u WHERE a = 1'\n" + strings.Repeat("  . \" AND b = \" . $b\n", 2000) + "?>",
		"crowded.py": strings.Repeat("eval(yaml.load(", 60) + "\n",
	} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			file := change(path, strings.Repeat(text, size/len(text)))
			b.Run(fmt.Sprintf("%s/%dKB", path, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					File(file, nil)
				}
			})
		}
	}
}
