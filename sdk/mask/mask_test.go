package mask_test

import (
	"fmt"

	"github.com/qa-orch/qa-orch/sdk/mask"
)

func ExampleKinds() {
	line := "[masked: not one] key = " + mask.Marker("aws-access-key") + mask.Marker(mask.Generic) + "[masked:]"
	fmt.Println(mask.Kinds(line))
	// Output: [aws-access-key generic-secret]
}

func ExampleIndex() {
	fmt.Println(mask.Index("a[maskedRows]"), mask.Index("a[masked_b] = [masked]"), mask.Index(mask.Marker(mask.Generic)))
	// Output: -1 14 0
}
