package lists_test

import (
	"fmt"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

func TestOrderIsKeptAndTheListIsLeftAlone(t *testing.T) {
	items := []int{3, 2, 5, 4, 3}
	isOdd := func(n int) bool { return n%2 == 1 }
	got := fmt.Sprint(lists.Map(items, isOdd), lists.Where(items, isOdd), lists.Count(items, isOdd),
		lists.First(items, 2), lists.First(items, 9), len(lists.Set(items)), lists.GroupBy(items, isOdd), items)
	if want := "[true false true false true] [3 5 3] 3 [3 2] [3 2 5 4 3] 4 [[3 5 3] [2 4]] [3 2 5 4 3]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if lists.Map(nil, isOdd) == nil || lists.Where([]int{2}, isOdd) != nil {
		t.Error("an empty result has the wrong JSON")
	}
}
