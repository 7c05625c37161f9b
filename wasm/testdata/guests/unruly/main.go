// This program is a profile that does what the first changed file's path, or a report's scope, tells it to.
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

var id, abi = "", "1"

var calls int

type request struct {
	Op     string
	Report struct{ Scope string }
	Files  []struct{ Path string }
}

func main() {
	text, _ := io.ReadAll(os.Stdin)
	var r request
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&r); err != nil {
		obey(string(text))
		return
	}
	switch r.Op {
	case "describe":
		fmt.Printf(`{"abi": %s, "profiles": [{"id": %q, "version": "1", "display_name": "U", "focus": "f", "checklist": "c", "wants_source": true}]}`, abi, id)
	case "validate":
		obey(r.Report.Scope)
	default:
		obey(r.Files[0].Path)
	}
}

func obey(order string) {
	switch verb, rest, _ := strings.Cut(order, " "); verb {
	case "print":
		fmt.Print(rest)
	case "spin":
		for { //nolint:revive,staticcheck // Spinning is the point.
		}
	case "allocate":
		for kept := [][]byte{}; ; {
			kept = append(kept, make([]byte, 1<<20))
		}
	case "shout":
		for {
			os.Stderr.Write(make([]byte, 1<<16))
		}
	case "panic":
		panic(rest)
	case "quit":
		fmt.Print(`{"signals": []}`)
		os.Exit(7)
	case "files":
		_, readErr := os.ReadFile(rest)
		_, listErr := os.ReadDir("/")
		fmt.Print(readErr == nil, listErr == nil, os.WriteFile(rest, nil, 0o600) == nil)
	case "environment":
		fmt.Print(os.Environ())
	case "senses":
		calls++
		fmt.Println(calls, time.Now().Unix(), rand.Text())
	default:
		fmt.Print(`{"signals": []}`)
	}
}
