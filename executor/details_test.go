package executor

import "testing"

func TestPlainDetails(t *testing.T) {
	for strict, want := range map[string]string{`{"a":null,"b":[{"c":null,"d":1}]}`: `{"b":[{"d":1}]}`, `"{\"a\": 1}"`: `{"a":1}`, `""`: ""} {
		if got := plainDetails([]byte(strict)); string(got) != want {
			t.Errorf("%s gave %s", strict, got)
		}
	}
}
