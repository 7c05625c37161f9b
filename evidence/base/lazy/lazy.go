// Package lazy holds a value that is made when it is first needed.
package lazy

import (
	"regexp"
	"sync"
)

// Value is like sync.OnceValues, but does not keep a failure, such as that of a cancelled call.
// Its zero value is ready, and it is safe for concurrent use.
type Value[T any] struct {
	mu    sync.Mutex
	value *T
}

// Get returns the value, and has build make it where there is none yet.
func (v *Value[T]) Get(build func() (T, error)) (T, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.value != nil {
		return *v.value, nil
	}
	value, err := build()
	if err == nil {
		v.value = &value
	}
	return value, err
}

// Set supplies a value that is already at hand.
func (v *Value[T]) Set(value T) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.value = &value
}

// Regexp compiles a pattern when it is first used, so that it costs nothing at start-up.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
