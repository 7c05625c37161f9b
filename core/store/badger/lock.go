package badger

import (
	"cmp"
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

var errStuck = errors.New("stays locked")

// patience says how long to wait for the folder: until the deadline, and past it for as long as no turn outlasts longestTurn.
type patience struct {
	deadline    time.Time
	longestTurn time.Duration
}

// await returns when ctx or the patience has run out.
func (p patience) await(ctx context.Context, dir string) {
	for left := time.Until(p.deadline); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(left):
		}
		turn, err := os.Stat(filepath.Join(dir, holderFile))
		if err != nil {
			return
		}
		// A time that is still to come would be a wait without end.
		if left = p.longestTurn - time.Since(turn.ModTime()); left <= 0 || left > p.longestTurn {
			return
		}
	}
}

// takeLock waits in line for the folder.
func takeLock(ctx context.Context, dir string, p patience) (*flock.Flock, error) {
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		p.await(waiting, dir)
		giveUp()
	}()
	atGate, cancel := context.WithTimeout(waiting, gateLimit)
	defer cancel()
	if gate, err := waitForFile(atGate, filepath.Join(dir, gateFile)); err == nil {
		defer gate.Close()
	}
	lock, err := waitForFile(waiting, filepath.Join(dir, lockFile))
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		pid, _ := os.ReadFile(filepath.Join(dir, holderFile))
		return nil, fmt.Errorf("the store in %s %w by process %s; if that process is suspended, resume or end it, "+
			"or set QA_ORCHESTRATOR_DATA_DIR to another folder", dir, errStuck, pid)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	// The pid serves the message above, and the file's time tells waiters that the line moves.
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
