//go:build !linux

package modeltest

const canGoOffline = false

func goOffline() error { return nil }
