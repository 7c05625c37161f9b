// Package startup puts off the first garbage collection, which would otherwise run
// while libraries fill their tables, and take a fifth of the time to start.
// It imports so little that Go initialises it before them.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" { // The pace has been chosen, as for the wasm worker.
		return
	}
	usual := debug.SetGCPercent(200)
	// The first collection frees this, and so brings the usual pace back.
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
