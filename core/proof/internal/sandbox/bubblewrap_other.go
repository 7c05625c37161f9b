//go:build !linux

package sandbox

import (
	"context"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

func newBubblewrap(context.Context) (confinement, error) {
	return nil, fault.Errorf("a proof runs code, and only in a sandbox; install Docker or Podman, and %s", containerAdvice)
}
