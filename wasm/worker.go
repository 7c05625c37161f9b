package wasm

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	workerVariable = "QA_ORCHESTRATOR_WASM_WORKER"
	workerArgument = "wasm-worker"

	// heapLimit bounds what a module costs outside its linear memory: tables, stacks and compiling.
	heapLimit = 1 << 30
	// garbageLimit is how far the worker's heap grows between collections.
	garbageLimit = 24 << 20
)

func init() {
	if len(os.Args) == 3 && os.Args[1] == workerArgument && os.Getenv(workerVariable) != "" {
		serve(os.Args[2])
		os.Exit(0)
	}
}

// serve answers requests until stdin ends, which it does however the parent dies.
//
// The loop must get to run while guests spin. So there are more processors than guests, and the garbage
// collector, which would stop every goroutine to wait for a guest, runs only between calls.
func serve(cache string) {
	signal.Ignore(os.Interrupt) // Ctrl-C is for the parent to handle.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), Parallel()+2))
	w := &worker{replies: frameWriter{w: os.Stdout}}
	for first := true; ; first = false {
		request, err := readFrame(os.Stdin)
		if err != nil {
			return
		}
		if first {
			go w.load(request, cache)
		} else {
			go w.run(request)
		}
	}
}

type worker struct {
	replies frameWriter

	// quiet is held for reading by each running guest, and for writing by whatever needs there to be none.
	quiet    sync.RWMutex
	guest    *guest
	liveHeap uint64
}

func (w *worker) load(request frame, cache string) {
	defer watchHeap()()
	w.quiet.Lock()
	defer w.quiet.Unlock()
	var err error
	w.guest, err = loadCached(request.body, cache)
	debug.SetGCPercent(-1)
	w.liveHeap = heapSize()
	w.reply(request, nil, err)
}

func (w *worker) run(request frame) {
	defer watchHeap()()
	w.quiet.RLock()
	w.replies.send(request.ID, started, nil)
	stdout, err := w.guest.run(request.body)
	w.reply(request, stdout, err)
	crowded := heapSize() > w.liveHeap+garbageLimit
	w.quiet.RUnlock()
	if crowded {
		w.quiet.Lock()
		defer w.quiet.Unlock()
		runtime.GC()
		w.liveHeap = heapSize()
	}
}

func (w *worker) reply(request frame, stdout []byte, err error) {
	switch {
	case errors.Is(err, ErrFlood):
		w.replies.send(request.ID, flooded, nil)
	case err != nil:
		w.replies.send(request.ID, failure, []byte(err.Error()))
	default:
		w.replies.send(request.ID, data, stdout)
	}
}

// watchHeap ends the worker if its heap passes the limit before stop is called.
func watchHeap() (stop func()) {
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(20 * time.Millisecond); heapSize() < heapLimit; {
			select {
			case <-ticks:
			case <-done:
				return
			}
		}
		fmt.Fprintln(os.Stderr, "it asked for too much memory")
		os.Exit(1)
	}()
	return func() { close(done) }
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
