// Command junit parses a JUnit file with go-junit, and stores nothing.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/joshdk/go-junit"
)

func main() {
	suites, err := junit.IngestFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(suites))
}
