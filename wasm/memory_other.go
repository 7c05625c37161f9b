//go:build !unix

package wasm

import "context"

// reserveMemory leaves a guest's memory to wazero, which keeps it on the Go heap.
func reserveMemory(ctx context.Context) (_ context.Context, release func()) { return ctx, func() {} }
