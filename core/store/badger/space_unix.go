//go:build unix

package badger

import "syscall"

var freeBytes = func(dir string) (uint64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return uint64(disk.Bavail) * uint64(disk.Bsize), err //nolint:unconvert // The types differ between systems.
}
