//go:build !unix

package wasm

import "github.com/tetratelabs/wazero/experimental"

// memoryAllocator leaves a guest's memory to wazero, which keeps it on the Go heap.
func memoryAllocator() experimental.MemoryAllocator { return nil }
