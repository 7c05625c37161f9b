//go:build unix

package wasm

import (
	"context"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// reserveMemory maps a guest's whole address range at once. Its memory then grows without
// being copied, costs only the pages that it touches, and goes back to the system on release.
func reserveMemory(ctx context.Context) (_ context.Context, release func()) {
	region, err := syscall.Mmap(-1, 0, MemoryLimit, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return ctx, func() {}
	}
	preferHugePages(region)
	return experimental.WithMemoryAllocator(ctx, mapping(region)), func() { _ = syscall.Munmap(region) }
}

// mapping is the one memory that an instance can have.
type mapping []byte

func (m mapping) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m mapping) Reallocate(size uint64) []byte                  { return m[:size] }

// Free leaves the work to release, since wazero does not free an instance that failed to start.
func (m mapping) Free() {}
