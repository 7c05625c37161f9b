package executor

import (
	"strings"
	"testing"
)

func TestTheNeighboringTestIsOneOfTheFilesOwn(t *testing.T) {
	paths := strings.Fields(`bench/unit_test.py docs/sample/test_demo.py pkg/a_test.go pkg/sum_test.go testing/conftest.py
		testing/logging/test_fixture.py testing/test_mark.py testing/test_main.py web/__tests__/cart.spec.js`)
	for file, want := range map[string]string{
		"pkg/sum.go": "pkg/sum_test.go", "web/src/cart.ts": "web/__tests__/cart.spec.js", "src/app/logging.py": "testing/logging/test_fixture.py",
		"src/app/mark/structures.py": "testing/test_mark.py", "src/app/other.py": "testing/test_mark.py", "lib/a.rb": "",
	} {
		if got := neighboringTest(paths, file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
