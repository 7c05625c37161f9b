//go:build linux

// Command speed times whole qa-orch processes beside their peers. Run it through .ci/speed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// lab is what the comparisons share.
type lab struct {
	binary, tools, scratch, repository string
	small, large                       change
	// history is a data folder of 200 runs, and imported the number of the latest.
	history  string
	imported int
}

// change is two commits of the repository.
type change struct{ base, head string }

func (c *change) String() string { return c.base + ".." + c.head }

func (c *change) Set(text string) error {
	c.base, c.head, _ = strings.Cut(text, "..")
	return nil
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == "model" {
		actAsModel(os.Args[2])
		return
	}
	l := lab{
		binary: filepath.Join(filepath.Dir(must(os.Executable())), "qa-orch"),
		tools:  os.Getenv("QA_ORCH_TOOLS"),
		small:  change{"ca741320534061d5e4550931949e27543b6c69bf", "2c0c0997cad66a1ee1e47f95db6a830394157c00"},
		large:  change{"9e01054cfcb395810e229ee3675acdd4ba1f8a97", "493ab969ea2b6c40a7beb585098a75efd0ef1b6e"},
	}
	flag.StringVar(&l.repository, "repository", "", "a clone that has the two changes")
	flag.Var(&l.small, "small", "a change of some tens of files")
	flag.Var(&l.large, "large", "a change of some hundreds of files")
	only := flag.String("only", "", "run only the comparisons whose name matches")
	others := flag.String("others", "", "a folder with clones of prometheus, curl, netty, vue and pytest, whose reviews are timed too")
	flag.IntVar(&runs, "runs", runs, "how many runs give a median")
	growth := flag.Bool("growth", false, "time the commands and tools on generated input of two sizes, with no peers")
	flag.Parse()
	l.scratch = must(os.MkdirTemp("", "speed"))
	defer os.RemoveAll(l.scratch)
	if *growth {
		l.growth()
		return
	}

	all := slices.Concat([]comparison{{"Spawn to `tools/list`", l.spawn}}, l.reviews(""), []comparison{
		{"`tests import`, 100,000 JUnit cases", l.importJUnit},
		{"`tests import`, 100,000 Go tests", l.importGoTest},
		{"`tests failing`, 200 runs of 20,000 tests", func() string { return l.query("failing") }},
		{"`tests flaky`, 200 runs of 20,000 tests", func() string { return l.query("flaky") }},
		{"A bundle with a model that takes 2 s", l.schedule},
		{"Re-review after a one-file fix", l.reReview},
	})
	for _, other := range otherChanges {
		if elsewhere := l; *others != "" {
			elsewhere.repository, elsewhere.small, elsewhere.large = filepath.Join(*others, other.name), other.small, other.large
			all = append(all, elsewhere.reviews(other.name+": ")...)
		}
	}
	fmt.Println("| Work | qa-orch | Empty caches | Beside | Its figure | Ratio |\n|---|---|---|---|---|---|")
	for _, c := range all {
		if regexp.MustCompile(*only).MatchString(c.name) {
			fmt.Printf("| %s | %s |\n", c.name, c.run())
		}
	}
}

// comparison is a row of the table.
type comparison struct {
	name string
	run  func() string
}

// otherChanges have 20 to 36 files, and 300 to 500.
var otherChanges = []struct {
	name         string
	small, large change
}{
	{"prometheus", change{"b2b7990baa01", "d15adb9ad7e5"}, change{"c7b2210ac3f6", "d15adb9ad7e5"}},
	{"curl", change{"58cb1e2f1fa8", "961c95fea6e0"}, change{"1d7b8e6c29e2", "5c61e168698a"}},
	{"netty", change{"0f5669023e17", "0bb88a3e061f"}, change{"243863c84589", "0bb88a3e061f"}},
	{"vue", change{"22b53eafecf5", "e2bede96134f"}, change{"fdbd02658301", "e2bede96134f"}},
	{"pytest", change{"d89ac92ef0d7", "df87db7b0462"}, change{"374ff2ea60c7", "df87db7b0462"}},
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
