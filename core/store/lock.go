package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// A process owns the database while it holds lockFile. The next in line holds gateFile while it waits,
// which tells the owner to hand over and keeps the owner from taking the lock straight back.
const (
	lockFile   = "lock"
	gateFile   = "gate"
	holderFile = "holder"

	// gateLimit bounds the wait at the gate, which a suspended process might never leave.
	gateLimit = 2 * time.Second
)

// takeLock waits in line for the folder until the deadline.
func takeLock(ctx context.Context, dir string, deadline time.Time) (*flock.Flock, error) {
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	atGate, cancel := context.WithTimeout(waiting, gateLimit)
	defer cancel()
	if gate, err := waitForFile(atGate, filepath.Join(dir, gateFile)); err == nil {
		defer gate.Close()
	}
	lock, err := waitForFile(waiting, filepath.Join(dir, lockFile))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		pid, _ := os.ReadFile(filepath.Join(dir, holderFile))
		return nil, fmt.Errorf("the store in %s stays locked by process %s; if that process is suspended, resume or end it, "+
			"or set QA_ORCHESTRATOR_DATA_DIR to another folder", dir, pid)
	}
	if err != nil {
		return nil, err
	}
	// The pid serves only the message above.
	_ = os.WriteFile(filepath.Join(dir, holderFile), []byte(strconv.Itoa(os.Getpid())), 0o600)
	return lock, nil
}

// waitForFile blocks in the kernel, so that it wakes as soon as the lock is free.
func waitForFile(ctx context.Context, path string) (*flock.Flock, error) {
	file := flock.New(path)
	if locked, err := file.TryLock(); locked || err != nil {
		return file, err
	}
	result := make(chan error)
	go func() {
		err := file.Lock()
		select {
		case result <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-result:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func hasWaiter(dir string) bool {
	gate := flock.New(filepath.Join(dir, gateFile))
	defer gate.Close()
	free, _ := gate.TryLock()
	return !free
}
