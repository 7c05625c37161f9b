package verify

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// compare adds a fault for each place, at or below pointer, where stated differs from what source says.
func (c *checking) compare(pointer string, stated, actual any, source string) {
	differ(&c.Faults, pointer, page.Marshal(stated), page.Marshal(actual), source)
}

func differ(faults *fault.List, pointer string, stated, actual json.RawMessage, source string) {
	if bytes.Equal(stated, actual) || isEmpty(stated) && isEmpty(actual) {
		return
	}
	if a, b, areObjects := both[map[string]json.RawMessage](stated, actual); areObjects && a != nil && b != nil {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			differ(faults, fault.Pointer(pointer, key), a[key], b[key], source)
		}
		return
	}
	a, b, areLists := both[[]json.RawMessage](stated, actual)
	switch {
	case !areLists && digest.JSON(stated) == digest.JSON(actual): // Only spelt otherwise, as 1.0 is for 1.
	case strings.HasSuffix(pointer, "/quote") || strings.HasSuffix(pointer, "/original"): // One may hold a secret, and the other a marker.
		faults.Add(pointer, "is not the text that %s", source)
	case !areLists:
		faults.Add(pointer, "is %s, but %s %s", show(stated), source, show(actual))
	case len(a) == len(b):
		for i := range a {
			differ(faults, fault.Pointer(pointer, i), a[i], b[i], source)
		}
	default: // Whatever follows a missing or an added item is out of step, and not wrong in itself.
		i := 0
		for i < min(len(a), len(b)) && bytes.Equal(a[i], b[i]) {
			i++
		}
		if len(a) < len(b) {
			faults.Add(fault.Pointer(pointer, i), "is missing: the list has %d items, but %s %d, with %s here", len(a), source, len(b), show(b[i]))
		} else {
			faults.Add(fault.Pointer(pointer, i), "does not belong: the list has %d items, but %s %d, without %s", len(a), source, len(b), show(a[i]))
		}
	}
}

// both decodes two values as T. An absent value decodes as null does.
func both[T any](first, second json.RawMessage) (a, b T, ok bool) {
	ok = (first == nil || json.Unmarshal(first, &a) == nil) && (second == nil || json.Unmarshal(second, &b) == nil)
	return a, b, ok
}

func isEmpty(value json.RawMessage) bool {
	return value == nil || string(value) == "null" || string(value) == "[]"
}

func show(value json.RawMessage) string {
	if value == nil {
		return "absent"
	}
	return plaintext.Clip(string(value), 160)
}
