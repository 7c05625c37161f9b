//go:build !linux

package realclient

const canGoOffline = false

func goOffline() error { return nil }
