// Command guest is the built-in module. `go generate ./validators` compiles it to module.wasm.
package main

import (
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/builtin"
)

func main() { sdk.Main(builtin.Profiles()...) }
