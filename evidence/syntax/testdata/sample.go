package shop

const (
	// Limit is in items.
	Limit = 10
)

//line other.go:100
type Cart[T any] struct {
	items []T
}

// Total is in cents.
func (c *Cart[T]) Total() int {
	return len(c.items)
}

var now = func() int {
	return 0
}
