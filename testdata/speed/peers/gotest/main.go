// Command gotest parses the output of go test -json with gotestsum's reader, and stores nothing.
package main

import (
	"fmt"
	"log"
	"os"

	"gotest.tools/gotestsum/testjson"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	execution, err := testjson.ScanTestOutput(testjson.ScanConfig{Stdout: file})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(execution.Total())
}
