package digest_test

import (
	"encoding/json"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

func TestBytesIsSHA256(t *testing.T) {
	if got := digest.Bytes("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got %s", got)
	}
}

func TestJSONIsCanonical(t *testing.T) {
	for spelt, canonical := range map[string]string{
		`{"b": 1, "a": [true, null]}`:    `{"a":[true,null],"b":1}`,
		`[1.0, 1E30, 2e-3, -0]`:          `[1,1e+30,0.002,0]`,
		`"<\u0026>\/\u20ac\u2028\u000a"`: "\"<&>/€\u2028\\n\"",
		// Keys sort by their UTF-16 units, in which an emoji comes before U+FB33.
		`{"\ufb33": 1, "😀": 2}`: "{\"😀\":2,\"\ufb33\":1}",
	} {
		if digest.JSON(json.RawMessage(spelt)) != digest.Bytes(canonical) {
			t.Errorf("%s is not digested as %s", spelt, canonical)
		}
	}
}
