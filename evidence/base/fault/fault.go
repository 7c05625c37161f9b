// Package fault marks the errors that are the caller's to fix.
package fault

import (
	"errors"
	"fmt"
)

// ErrBad matches, through errors.Is, every error that the caller can fix by changing the input.
var ErrBad = errors.New("bad input")

type badInput struct{ error }

func (e badInput) Unwrap() error        { return e.error }
func (e badInput) Is(target error) bool { return target == ErrBad }

// Errorf is fmt.Errorf for bad input. The message should name the cause and the fix.
func Errorf(format string, args ...any) error {
	return badInput{fmt.Errorf(format, args...)}
}
