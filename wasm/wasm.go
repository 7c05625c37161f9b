// Package wasm runs untrusted WASI commands: bytes on stdin, bytes on stdout, a fresh instance for each call.
// A guest gets no files, environment, network, real clock or real randomness.
//
// Compiled guest code cannot be interrupted, so each module runs in a worker process that is killed
// at a deadline. The worker is the running program, started again: importing this package is all it needs.
package wasm

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"time"
)

// The limits of one call.
const (
	MemoryLimit = 128 << 20
	OutputLimit = 4 << 20
	TimeLimit   = 5 * time.Second
)

const (
	compileLimit = 2 * time.Minute
	// idleLimit counts from the deadline of the last call.
	idleLimit = time.Minute
)

// ErrClosed is the error of a call on a module that has been closed.
var ErrClosed = errors.New("the sandbox is closed")

// Parallel is how many calls of one module run at once. More wait their turn, off the clock.
func Parallel() int { return min(max(runtime.NumCPU(), 2), 4) }

// Module is one .wasm file. Its worker starts on demand and ends when idle. It is safe for concurrent use.
type Module struct {
	cache     string
	read      func() ([]byte, error)
	timeLimit time.Duration
	slots     chan struct{}

	mu     sync.Mutex
	worker *process
	closed bool
}

// New returns the module with this digest, whose bytes read gives each time that a worker starts.
// Its compiled code is kept under cacheDir, which only the user may be able to write.
func New(cacheDir, sha256 string, read func() ([]byte, error)) *Module {
	return &Module{
		cache:     cacheFolder(cacheDir, sha256),
		read:      read,
		timeLimit: TimeLimit,
		slots:     make(chan struct{}, Parallel()),
	}
}

// Trust lifts the time limit to that of compiling. It is for the program's own module, which always ends,
// and which a busy machine must not turn into a failure. It must come before any call.
func (m *Module) Trust() *Module {
	m.timeLimit = compileLimit
	return m
}

// Warm starts loading the module and returns at once. A failure shows in the next call.
func (m *Module) Warm() {
	go m.running() //nolint:errcheck // The next call tries again, and reports.
}

// Call runs the module on one request. Unless it is ctx's, an error says what the module did,
// in words that follow its name: "ran for more than 5s".
func (m *Module) Call(ctx context.Context, request []byte) ([]byte, error) {
	for {
		select {
		case m.slots <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// A call that is given up keeps its slot and its deadline, since its guest runs on.
		done := make(chan result, 1)
		go func() {
			done <- m.call(request)
			<-m.slots
		}()
		select {
		case r := <-done:
			if !errors.Is(r.err, errInterrupted) {
				return r.reply, r.err
			}
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// Close ends the worker and waits until it has gone.
func (m *Module) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	if m.worker != nil {
		m.worker.stop(ErrClosed)
		<-m.worker.exited
	}
}

// Discard is Close for a module that will not be used again. It also deletes its compiled code.
func (m *Module) Discard() {
	m.Close()
	_ = os.RemoveAll(m.cache) // What is left is pruned in time.
}

func (m *Module) call(request []byte) result {
	worker, err := m.running()
	if err != nil {
		return result{err: err}
	}
	return worker.call(request, m.timeLimit)
}

func (m *Module) running() (*process, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, ErrClosed
	}
	if m.worker != nil && m.worker.alive() {
		return m.worker, nil
	}
	binary, err := m.read()
	if err != nil {
		return nil, err
	}
	m.worker, err = start(m.cache, binary)
	return m.worker, err
}
