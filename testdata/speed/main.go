//go:build linux

// Command speed times whole qa-orch processes beside their peers. Run it through .ci/speed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// lab is what the comparisons share.
type lab struct {
	binary, tools, scratch string
	// clones are the repositories whose reviews are timed, by their paths. Other work is done in the first.
	clones []repository
	// dir is the work tree in which commands run.
	dir string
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
	} else if len(os.Args) == 2 && os.Args[1] == "finder" {
		actAsFinder()
		return
	}
	first := repositories[0]
	flag.StringVar(&first.name, "repository", "", "a clone that has the two changes")
	flag.Var(&first.small, "small", "a change of some tens of files")
	flag.Var(&first.large, "large", "a change of some hundreds of files")
	only := flag.String("only", "", "run only the comparisons whose name matches, or with -growth the parts: commands, tools, findings")
	others := flag.String("others", "", "a folder with clones of the other repositories, whose reviews are timed too")
	flag.IntVar(&runs, "runs", runs, "how many runs give a median")
	growth := flag.Bool("growth", false, "time the commands and tools on generated input of two sizes, with no peers")
	flag.Parse()
	l := lab{tools: os.Getenv("QA_ORCH_TOOLS"), scratch: must(os.MkdirTemp("", "speed")), clones: []repository{first}}
	defer os.RemoveAll(l.scratch)
	if l.install(); *growth {
		l.growth(regexp.MustCompile(*only))
		return
	}
	for _, other := range repositories[1:] {
		if other.name = filepath.Join(*others, other.name); *others != "" {
			l.clones = append(l.clones, other)
		}
	}
	l.dir = l.checkOut(first.name, first.large)

	fmt.Println(heading)
	for _, c := range []comparison{
		{"Spawn to `tools/list`", l.spawn},
		{"`review --dry-run`, small", func() string {
			return l.everywhere("repomix", func(r repository) result { return l.dryRun(r, r.small) })
		}},
		{"`review --dry-run`, large", func() string {
			return l.everywhere("repomix", func(r repository) result { return l.dryRun(r, r.large) })
		}},
		{"`review` with no executor, large", func() string { return l.everywhere("open-code-review", l.checks) }},
		{"`tests import`, 100,000 JUnit cases", l.importJUnit},
		{"`tests import`, 100,000 Go tests", l.importGoTest},
		{"`tests failing`, 200 runs of 20,000", func() string { return l.query("failing") }},
		{"`tests flaky`, the same", func() string { return l.query("flaky") }},
		{"`tests run`, 2,000 tests", l.wrap},
		{"A bundle, with a model that takes 2 s", l.schedule},
		{"Re-review after a one-file fix", l.reReview},
	} {
		if regexp.MustCompile(*only).MatchString(c.name) {
			fmt.Printf("| %s | %s |\n", c.name, c.run())
		}
	}
}

// install unpacks the program from an archive, as a release is. Until the system's cache lets go of the linker's own
// file, that is mapped in huge pages, of which 20 MiB that nothing reads count as resident.
func (l *lab) install() {
	archive := filepath.Join(l.scratch, "release.tar")
	check(exec.Command("tar", "-cf", archive, "-C", filepath.Dir(must(os.Executable())), "qa-orch").Run())
	check(exec.Command("tar", "-xf", archive, "-C", l.scratch, "--no-same-owner").Run())
	l.binary = filepath.Join(l.scratch, "qa-orch")
}

// comparison is a row of the table.
type comparison struct {
	name string
	run  func() string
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
