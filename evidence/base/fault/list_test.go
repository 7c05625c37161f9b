package fault_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

func TestFaultsShowTheFirstTwentyAndACount(t *testing.T) {
	var faults fault.List
	if faults.Err() != nil {
		t.Error("no fault is an error")
	}
	for i := range 23 {
		faults.Add(fault.Pointer("", i, "id"), "is %s", "wrong")
	}
	err := faults.Under("/list").Err()
	if !errors.Is(err, fault.ErrBad) || !strings.HasSuffix(err.Error(), "\n- /list/19/id: is wrong\nand 3 more") {
		t.Errorf("got %v", err)
	}
}

func TestNearestKnowsSlipsAndShortenedNames(t *testing.T) {
	known := []string{"scope", "profile", "finding_candidates"}
	for name, want := range map[string]string{"porfile": "profile", "SCOPE": "scope", "candidates": "finding_candidates"} {
		if got := fault.Nearest(name, known, 1); got[0] != want {
			t.Errorf("%s is nearest to %s, want %s", name, got, want)
		}
	}
}
