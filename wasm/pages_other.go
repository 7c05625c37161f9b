//go:build unix && !linux

package wasm

func preferHugePages([]byte) {}
