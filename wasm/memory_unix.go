//go:build unix

package wasm

import (
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// memoryAllocator reserves a guest's whole address range at once. Its memory then grows without
// being copied, costs only the pages that it touches, and goes back to the system when the call ends.
func memoryAllocator() experimental.MemoryAllocator {
	return experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
		region, err := syscall.Mmap(-1, 0, MemoryLimit, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			panic(err)
		}
		return mapping(region)
	})
}

type mapping []byte

func (m mapping) Reallocate(size uint64) []byte { return m[:size] }
func (m mapping) Free()                         { _ = syscall.Munmap(m) }
