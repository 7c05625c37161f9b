//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func (l *lab) spawn() string {
	data, server := l.folder(), must(filepath.Abs("testdata/speed/peers/empty_server.py"))
	return row("an empty FastMCP server", race(func() sample { return listTools(l.qaOrch(data)) },
		func() sample { return listTools(l.peer(data, "peer-runtimes/bin/python", server)) }))
}

func listTools(cmd *exec.Cmd) sample {
	start := time.Now()
	s := serve(cmd)
	if reply := s.request("tools/list", "{}"); !bytes.Contains(reply, []byte("inputSchema")) {
		log.Panicf("%s lists no tools: %s", cmd, reply)
	}
	wall := time.Since(start)
	s.close()
	return sample{wall: wall, peakKB: peakKB(cmd)}
}

func (c change) review(more ...string) []string {
	return append([]string{"review", "--base", c.base, "--head", c.head}, more...)
}

// checkOut makes a work tree at the change's head.
func (l *lab) checkOut(clone string, c change) string {
	dir := l.folder()
	git(dir, "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
	git(dir, "checkout", "--quiet", c.head)
	return dir
}

// everywhere races in each repository, and tells of each on stderr.
func (l *lab) everywhere(peerName string, run func(repository) result) string {
	var results []result
	for _, clone := range l.clones {
		results = append(results, run(clone))
		fmt.Fprintf(os.Stderr, "  %s | %s\n", filepath.Base(clone.name), row(peerName, results[len(results)-1]))
	}
	return row(peerName, results...)
}

func (l *lab) dryRun(clone repository, c change) result {
	tree := l.checkOut(clone.name, c)
	git(tree, "reset", "--soft", c.base) // Repomix knows only staged and unstaged changes.
	paths := git(tree, "diff", "--cached", "--name-only", "--diff-filter=d")
	return l.raceReview(tree, c, []string{"--dry-run"}, func() sample {
		cmd := l.peer(tree, "peers/node_modules/.bin/repomix", "--stdin", "--include-diffs", "--output-show-line-numbers", "-o", filepath.Join(l.scratch, "packed.xml"))
		cmd.Stdin = bytes.NewReader(paths)
		return measure(cmd)
	})
}

func (l *lab) checks(clone repository) result {
	tree := l.checkOut(clone.name, clone.large)
	return l.raceReview(tree, clone.large, nil, func() sample {
		return measure(l.peer(tree, "peers/node_modules/@alibaba-group/ocr-linux-x64/bin/opencodereview",
			"delegate", "preview", "--from", clone.large.base, "--to", clone.large.head, "--format", "json"))
	})
}

// raceReview goes on to time the change after each of some further commits, which add to one of its source files in turn.
func (l *lab) raceReview(tree string, c change, flags []string, peer func() sample) result {
	data := l.folder()
	defer os.RemoveAll(data)
	defer os.RemoveAll(tree)
	ours := func() sample { return measure(l.qaOrch(data, append(c.review(flags...), "-C", tree)...)) }
	r := race(ours, peer)
	paths := slices.DeleteFunc(strings.Split(string(git(tree, "diff", "-z", "--name-only", "--diff-filter=AM", c.base+"..."+c.head)), "\x00"),
		func(path string) bool { return language.For(path).Family == "" })
	var pushes []sample
	for i := range runs {
		c.head = push(tree, c.head, spread(paths, i))
		pushes = append(pushes, ours())
	}
	r.pushed = median(pushes).wall
	return r
}

// push commits one more line of a file. Unlike git commit, it works in a clone that lacks some large blobs.
func push(tree, parent, path string) string {
	text := addLine(filepath.Join(tree, path))
	cmd := exec.Command("git", "-C", tree, "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(fmt.Sprintf("commit refs/heads/pushed\nmark :1\ncommitter T <t@example.com> 2000000000 +0000\ndata 0\nfrom %s\n"+
		"M 100644 inline %s\ndata %d\n%s\n\nget-mark :1\n", parent, path, len(text), text))
	return strings.TrimSpace(string(must(cmd.Output())))
}

// spread picks an item for each run, evenly over all.
func spread[T any](items []T, run int) T { return items[(2*run+1)*len(items)/(2*runs)] }

func addLine(path string) (text []byte) {
	comment := "//"
	if filepath.Ext(path) == ".py" {
		comment = "#"
	}
	text = fmt.Appendf(must(os.ReadFile(path)), "\n%s A fix.\n", comment)
	check(os.WriteFile(path, text, 0o600))
	return text
}

// withModel runs a review whose model is this program.
func (l *lab) withModel(data, delay string, args ...string) (review.Review, sample) {
	cmd := l.qaOrch(data, slices.Concat(args, []string{"--json", "--executor", "command", "--", must(os.Executable()), "model", delay})...)
	var output bytes.Buffer
	cmd.Stdout = &output
	s := measure(cmd)
	var result review.Review
	check(json.Unmarshal(output.Bytes(), &result))
	return result, s
}

func (l *lab) schedule() string {
	const jobTime = 2 * time.Second
	data := l.folder()
	var samples []sample
	var path time.Duration
	for range 2 { // It mostly waits, so one warm run tells enough.
		result, s := l.withModel(data, jobTime.String(), l.clones[0].small.review("--bundle", "ordinary_mr", "--no-cache")...)
		if len(result.Attempts) != len(slices.Concat(result.Groups...)) {
			log.Panic("the small change has more than one slice")
		}
		samples, path = append(samples, s), time.Duration(len(result.Groups))*jobTime
	}
	warm := samples[1]
	return fmt.Sprintf("%s | | %s | the critical path, %s | %.1f%% over |", warm, millis(samples[0].wall), millis(path), 100*float64(warm.wall-path)/float64(path))
}

// reReview changes each of some files in turn, evenly spread over the change, and gives the dearest.
func (l *lab) reReview() string {
	data, tree := l.folder(), l.checkOut(l.clones[0].name, l.clones[0].large)
	promptBytes := func() (result review.Review, total int) {
		result, _ = l.withModel(data, "0s", "-C", tree, "review", "--base", l.clones[0].large.base)
		for _, attempt := range result.Attempts {
			total += attempt.PromptBytes
		}
		return result, total
	}
	first, full := promptBytes()
	files := slices.DeleteFunc(first.Change.Files, func(f evidence.File) bool { return f.Hunks == 0 || f.Status == report.Deleted })
	dearest := 0
	for i := range runs {
		addLine(filepath.Join(tree, spread(files, i).Path))
		_, again := promptBytes()
		dearest = max(dearest, again)
	}
	return fmt.Sprintf("%d KB of prompts | | | the first review, %d KB | %.1f%% of the bytes |", dearest/1000, full/1000, 100*float64(dearest)/float64(full))
}
