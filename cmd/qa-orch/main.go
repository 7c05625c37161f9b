// Command qa-orch makes AI code review checkable.
package main

import "github.com/qa-orch/qa-orch/cmd/internal/cli"

func main() { cli.Main() }
