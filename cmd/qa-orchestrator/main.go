// Command qa-orchestrator is qa-orch under its longer name.
package main

import "github.com/qa-orch/qa-orch/cmd/internal/cli"

func main() { cli.Main() }
