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
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func (l *lab) spawn() string {
	data, server := l.folder(), must(filepath.Abs("testdata/speed/peers/empty_server.py"))
	return race(func() sample { return listTools(l.qaOrch(data)) },
		"an empty FastMCP server", func() sample { return listTools(l.peer(data, "peer-runtimes/bin/python", server)) })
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
func (l *lab) checkOut(c change) string {
	dir := l.folder()
	git(dir, "clone", "--quiet", "--shared", "--no-checkout", l.repository, ".")
	git(dir, "checkout", "--quiet", c.head)
	return dir
}

func (l *lab) reviews(prefix string) []comparison {
	return []comparison{
		{prefix + "`review --dry-run`, small change", func() string { return l.dryRun(l.small) }},
		{prefix + "`review --dry-run`, large change", func() string { return l.dryRun(l.large) }},
		{prefix + "`review` with no executor, large change", l.checks},
	}
}

func (l *lab) dryRun(c change) string {
	data, staged := l.folder(), l.checkOut(c)
	git(staged, "reset", "--soft", c.base) // Repomix knows only staged and unstaged changes.
	paths := git(staged, "diff", "--cached", "--name-only", "--diff-filter=d")
	return race(func() sample { return measure(l.qaOrch(data, c.review("--dry-run")...)) }, "repomix", func() sample {
		cmd := l.peer(staged, "peers/node_modules/.bin/repomix", "--stdin", "--include-diffs", "--output-show-line-numbers", "-o", data+".xml")
		cmd.Stdin = bytes.NewReader(paths)
		return measure(cmd)
	})
}

func (l *lab) checks() string {
	data := l.folder()
	return race(func() sample { return measure(l.qaOrch(data, l.large.review()...)) }, "open-code-review", func() sample {
		return measure(l.peer(l.repository, "peers/node_modules/@alibaba-group/ocr-linux-x64/bin/opencodereview",
			"delegate", "preview", "--from", l.large.base, "--to", l.large.head, "--format", "json"))
	})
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
		result, s := l.withModel(data, jobTime.String(), l.small.review("--bundle", "ordinary_mr", "--no-cache")...)
		if len(result.Attempts) != len(slices.Concat(result.Groups...)) {
			log.Panic("the small change has more than one slice")
		}
		samples, path = append(samples, s), time.Duration(len(result.Groups))*jobTime
	}
	warm := samples[1]
	return fmt.Sprintf("%s | %s | the critical path | %s | %.1f%% over", warm, millis(samples[0].wall), millis(path), 100*float64(warm.wall-path)/float64(path))
}

// reReview changes each of five files in turn, evenly spread over the change, and gives the dearest.
func (l *lab) reReview() string {
	data, tree := l.folder(), l.checkOut(l.large)
	promptBytes := func() (result review.Review, total int) {
		result, _ = l.withModel(data, "0s", "-C", tree, "review", "--base", l.large.base)
		for _, attempt := range result.Attempts {
			total += attempt.PromptBytes
		}
		return result, total
	}
	first, full := promptBytes()
	files := slices.DeleteFunc(first.Change.Files, func(f evidence.File) bool { return f.Hunks == 0 || f.Status == report.Deleted })
	dearest := 0
	for i := range runs {
		path := filepath.Join(tree, files[(2*i+1)*len(files)/(2*runs)].Path)
		check(os.WriteFile(path, append(must(os.ReadFile(path)), "\n// A fix.\n"...), 0o600))
		_, again := promptBytes()
		dearest = max(dearest, again)
	}
	return fmt.Sprintf("%d KB of prompts | | the first review | %d KB | %.1f%% of the bytes", dearest/1000, full/1000, 100*float64(dearest)/float64(full))
}
