package badger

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
	// pollEvery is how often a waiter tries the locks and a holder looks for waiters, and so the shortest turn.
	pollEvery = 4 * time.Millisecond
)

var errStuck = errors.New("stays locked")

// patience says how long to wait for the folder: until the deadline, and past it for as long as no turn outlasts longestTurn.
type patience struct {
	deadline    time.Time
	longestTurn time.Duration
}

func (p patience) isOver(dir string) bool {
	if time.Now().Before(p.deadline) {
		return false
	}
	turn, err := os.Stat(filepath.Join(dir, holderFile))
	// A time that is still to come would be a wait without end.
	return err != nil || time.Since(turn.ModTime()).Abs() >= p.longestTurn
}

// takeLock waits in line for the folder.
func takeLock(ctx context.Context, dir string, p patience) (*flock.Flock, error) {
	gate, lock := flock.New(filepath.Join(dir, gateFile)), flock.New(filepath.Join(dir, lockFile))
	defer gate.Close()
	for start := time.Now(); ctx.Err() == nil; time.Sleep(pollEvery) {
		lastTry := p.isOver(dir)
		if isNext, _ := gate.TryLock(); !isNext && !lastTry && time.Since(start) < gateLimit {
			continue
		}
		switch locked, err := lock.TryLock(); {
		case err != nil:
			return nil, err
		case locked:
			// The pid serves the message below, and the file's time tells waiters that the line moves.
			_ = os.WriteFile(filepath.Join(dir, holderFile), []byte(strconv.Itoa(os.Getpid())), 0o600)
			return lock, nil
		case lastTry:
			pid, _ := os.ReadFile(filepath.Join(dir, holderFile))
			return nil, fmt.Errorf("the store in %s %w by process %s; if that process is suspended, resume or end it, "+
				"or set QA_ORCHESTRATOR_DATA_DIR to another folder", dir, errStuck, pid)
		}
	}
	return nil, ctx.Err()
}

func hasWaiter(dir string) bool {
	gate := flock.New(filepath.Join(dir, gateFile))
	defer gate.Close()
	free, _ := gate.TryLock()
	return !free
}
