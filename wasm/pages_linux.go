package wasm

import "syscall"

// preferHugePages spares a guest a page fault for each 4 KiB that it touches, as every call starts in fresh memory.
func preferHugePages(region []byte) { _ = syscall.Madvise(region, syscall.MADV_HUGEPAGE) }
