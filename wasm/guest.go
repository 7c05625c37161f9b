package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const pageSize = 64 << 10

// ErrFlood is the error of a call that passed OutputLimit.
var ErrFlood = fmt.Errorf("wrote more than %d MiB", OutputLimit>>20)

// guest is a compiled module.
type guest struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func compile(binary []byte, cache wazero.CompilationCache) (*guest, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.NumCPU())
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithMemoryLimitPages(MemoryLimit/pageSize).
		WithDebugInfoEnabled(false).
		WithCompilationCache(cache))
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, r); err != nil {
		return nil, err
	}
	compiled, err := r.CompileModule(ctx, binary)
	if err != nil {
		return nil, fmt.Errorf("is not valid WebAssembly, or is cut short: %s", firstLine(err.Error()))
	}
	if compiled.ExportedFunctions()["_start"] == nil {
		return nil, errors.New("is not a WASI command: it exports no _start function")
	}
	return &guest{r, compiled}, nil
}

// run gives a fresh instance the request, and nothing else: wazero's default clock and randomness are fake.
func (g *guest) run(request []byte) ([]byte, error) {
	var stdout bytes.Buffer
	var stderr excerpt
	ctx, release := reserveMemory(context.Background())
	defer release()
	instance, err := g.runtime.InstantiateModule(ctx, g.compiled, wazero.NewModuleConfig().
		WithName("").
		WithArgs("profile").
		WithStdin(bytes.NewReader(request)).
		WithStdout(&capped{w: &stdout}).
		WithStderr(&capped{w: &stderr}))
	if err == nil {
		return stdout.Bytes(), instance.Close(ctx)
	}
	if errors.Is(err, ErrFlood) {
		return nil, ErrFlood
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return nil, fmt.Errorf("exited with status %d%s", exit.ExitCode(), stderr.quote())
	}
	cause := strings.TrimPrefix(firstLine(err.Error()), "module[] function[_start] failed: ")
	return nil, fmt.Errorf("was stopped (%s)%s", cause, stderr.quote())
}

// capped stops a guest that writes past OutputLimit. A guest could ignore an error, but not a panic,
// which wazero returns as the call's error.
type capped struct {
	w       io.Writer
	written int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.written += len(p); c.written > OutputLimit {
		panic(ErrFlood)
	}
	return c.w.Write(p)
}

// excerpt keeps the start of a stream, to explain a failure.
type excerpt struct{ text []byte }

func (e *excerpt) Write(p []byte) (int, error) {
	const kept = 300
	e.text = append(e.text, p[:min(len(p), kept-len(e.text))]...)
	return len(p), nil
}

func (e *excerpt) quote() string {
	if text := strings.Join(strings.Fields(string(e.text)), " "); text != "" {
		return fmt.Sprintf(": %q", text)
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.300s", line)
}
