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
	"strings"
)

// lab is what the comparisons share.
type lab struct {
	binary, tools, scratch, repository string
	small, large                       change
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
	growth := flag.Bool("growth", false, "time the commands and tools on generated input of two sizes, with no peers")
	flag.Parse()
	l.scratch = must(os.MkdirTemp("", "speed"))
	defer os.RemoveAll(l.scratch)
	if *growth {
		l.growth()
		return
	}

	fmt.Println("| Work | qa-orch | Cold | Beside | Its figure | Ratio |\n|---|---|---|---|---|---|")
	for _, comparison := range []struct {
		name string
		run  func() string
	}{
		{"Spawn to `tools/list`", l.spawn},
		{"`review --dry-run`, small change", func() string { return l.dryRun(l.small) }},
		{"`review --dry-run`, large change", func() string { return l.dryRun(l.large) }},
		{"`review` with no executor, large change", l.checks},
		{"`tests import`, 100,000 JUnit cases", l.importJUnit},
		{"`tests import`, 100,000 Go tests", l.importGoTest},
		{"`tests failing`, 200 runs of 20,000 tests", func() string { return l.query("failing") }},
		{"`tests flaky`, 200 runs of 20,000 tests", func() string { return l.query("flaky") }},
		{"A bundle with a model that takes 2 s", l.schedule},
		{"Re-review after a one-file fix", l.reReview},
	} {
		if regexp.MustCompile(*only).MatchString(comparison.name) {
			fmt.Printf("| %s | %s |\n", comparison.name, comparison.run())
		}
	}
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
