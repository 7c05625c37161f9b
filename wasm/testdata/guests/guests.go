// Package guests makes the modules that tests run in the sandbox.
package guests

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Unruly builds the program in ./unruly, as a profile with this id. More are flags for the linker.
func Unruly(t testing.TB, id string, more ...string) []byte {
	t.Helper()
	const program = "github.com/qa-orch/qa-orch/wasm/testdata/guests/unruly"
	output := filepath.Join(t.TempDir(), "unruly.wasm")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.id="+id+" "+strings.Join(more, " "), "-o", output, program)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	module, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// The bodies of _start for Assemble. Function 0 is the import, and 1 is _start itself.
const (
	Spin    = "\x03\x40\x0c\x00\x0b" // loop br 0 end
	Recurse = "\x10\x01"             // call 1
	Trap    = "\x00"                 // unreachable
	// GrowTable adds 2^20 entries to the table, without end.
	GrowTable = "\x03\x40\xd0\x70\x41\x80\x80\xc0\x00\xfc\x0f\x00\x1a\x0c\x00\x0b"
	// Print calls the import with (1, 0, 1, 8), which for fd_write prints the text.
	Print = "\x41\x01\x41\x00\x41\x01\x41\x08\x10\x00\x1a"
	// Flood prints without end, and ignores errors.
	Flood = "\x03\x40" + Print + "\x0c\x00\x0b"
)

// Printer is a module that answers every request with text.
func Printer(text string) []byte { return Assemble("fd_write", Print, text) }

// Assemble makes a module with one WASI import, one page of memory that holds text, and an empty table.
func Assemble(imported, start, text string) []byte {
	const textAt = 16
	memory := make([]byte, textAt)
	binary.LittleEndian.PutUint32(memory, textAt)
	binary.LittleEndian.PutUint32(memory[4:], uint32(len(text)))
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(1, "\x02\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x00\x00"),
		section(2, "\x01"+sized("wasi_snapshot_preview1")+sized(imported)+"\x00\x00"),
		section(3, "\x01\x01"),
		section(4, "\x01\x70\x00\x00"),
		section(5, "\x01\x00\x01"),
		section(7, "\x02"+sized("memory")+"\x02\x00"+sized("_start")+"\x00\x01"),
		section(10, "\x01"+sized("\x00"+start+"\x0b")),
		section(11, "\x01\x00\x41\x00\x0b"+sized(string(memory)+text)),
	)
}

func section(id byte, content string) []byte { return append([]byte{id}, sized(content)...) }

func sized(content string) string {
	return string(binary.AppendUvarint(nil, uint64(len(content)))) + content
}
