package lazy_test

import (
	"context"
	"fmt"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

func ExampleValue() {
	var v lazy.Value[int]
	fmt.Println(v.Get(func() (int, error) { return 0, context.Canceled }))
	fmt.Println(v.Get(func() (int, error) { return 1, nil }))
	fmt.Println(v.Get(func() (int, error) { return 2, nil }))
	// Output:
	// 0 context canceled
	// 1 <nil>
	// 1 <nil>
}
