package faults_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const mebibyte = 1 << 20

// within checks the peak memory and the processor time of a command that has ended.
func (c *command) within(mebibytes int64, limit time.Duration) {
	c.t.Helper()
	peak, spent := c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10, c.ProcessState.UserTime()+c.ProcessState.SystemTime()
	if c.t.Logf("%q took %d MiB and %v", c.Args[1:3], peak, spent); peak > mebibytes || spent > limit {
		c.t.Errorf("that is more than %d MiB or %v", mebibytes, limit)
	}
}

// warmUser has the built-in module compiled, which would count against a command.
func warmUser(t *testing.T) *user {
	u := newUser(t)
	u.run("review", "--commit", "HEAD")
	return u
}

func TestAFileJustPastItsLimitIsRefusedUnread(t *testing.T) {
	u := warmUser(t)
	for _, c := range []struct {
		name, start string
		limit       int64
		args, want  string
	}{
		{"rules.yaml", "rules:", mebibyte, "review --commit HEAD --rules", "limit"},
		{"task.md", "Do", mebibyte, "review --commit HEAD --requirement", "limit"},
		{"big.wasm", "\x00asm", 32 * mebibyte, "profile install", "32 MiB"},
		{"lint.sarif", "{", 128 * mebibyte, "review --commit HEAD --signals", "limit"},
		{"review.json", "{", 256 * mebibyte, "verify", "limit"},
		{"report.xml", "<testsuite>", 1024 * mebibyte, "tests import", "1 GiB"},
	} {
		path := u.file(c.name, c.start)
		must(t, os.Truncate(path, c.limit+1))
		u.start(append(strings.Fields(c.args), path)...).expect(2, c.want).within(300, 5*time.Second)
	}
}

func TestASourceFileAtAndPastItsLimit(t *testing.T) {
	u := warmUser(t)
	text := strings.Repeat("value = compute(1234567, other)\n", 4*mebibyte/32)
	u.Commit(testkit.Files{"at.py": text[:len(text)-13] + "\nbreakpoint()"})
	u.start("review", "--commit", "HEAD", "--json").expect(1, "checks_only", "leftover-debugger").within(400, 20*time.Second)
	u.Commit(testkit.Files{"past.py": text + "\n"})
	u.start("review", "--commit", "HEAD").expect(3, "oversized").within(300, 5*time.Second)
}

func TestAFileOfNothingButTriggers(t *testing.T) {
	u := warmUser(t)
	u.Commit(testkit.Files{
		"lines.py": strings.Repeat("yaml.load(\n", 3000), "crowded.js": strings.Repeat(strings.Repeat("eval(", 190)+"\n", 50),
		"line.rb": strings.Repeat("system(", 30_000),
	})
	u.start("review", "--commit", "HEAD", "--json").expect(0, "checks_only", "unsafe-deserialization").within(400, 20*time.Second)
}

// commitCopies commits the same text under many names, without writing them to disk.
func (u *user) commitCopies(count int, text string) {
	blob := u.Git("hash-object", "-w", u.file("blob", text))
	var entries strings.Builder
	for i := range count {
		fmt.Fprintf(&entries, "100644 %s\tcopies/%d/%d.txt\n", blob, i/100, i)
	}
	cmd := exec.Command("git", "update-index", "--index-info")
	cmd.Dir, cmd.Stdin = u.Dir, strings.NewReader(entries.String())
	must(u.t, cmd.Run())
	u.Git("commit", "-qm", "copies")
}

func TestTooManyPaths(t *testing.T) {
	u := warmUser(t)
	u.commitCopies(20_001, "text\n")
	u.start("review", "--commit", "HEAD").expect(2, "20001 paths", "narrow").within(300, 5*time.Second)
	u.start("review", "--commit", "HEAD", "--paths", "copies/7").expect(0)
}

func TestTooMuchDiff(t *testing.T) {
	skipUnlessThorough(t)
	u := warmUser(t)
	text := strings.Repeat(strings.Repeat("word ", 12)+"end\n", mebibyte/64)
	u.commitCopies(129, text)
	u.start("review", "--commit", "HEAD").expect(2, "128 MiB", "narrow").within(500, 20*time.Second)

	u = warmUser(t)
	for i := range 129 {
		testkit.WriteFile(t, filepath.Join(u.Dir, fmt.Sprint(i, ".txt")), text)
	}
	u.start("review", "--uncommitted").expect(2, "limit of 128").within(300, 5*time.Second)
}

func TestTooManyTestCases(t *testing.T) {
	skipUnlessThorough(t)
	u := newUser(t)
	report, err := os.Create(filepath.Join(t.TempDir(), "report.tap"))
	must(t, err)
	fmt.Fprintln(report, "1..2000001")
	for thousand := range 2000 {
		var lines strings.Builder
		for i := thousand*1000 + 1; i <= (thousand+1)*1000; i++ {
			fmt.Fprintf(&lines, "ok %d - case %[1]d\n", i)
		}
		fmt.Fprint(report, &lines)
	}
	fmt.Fprintln(report, "ok 2000001 - one too many")
	must(t, report.Close())
	u.start("tests", "import", report.Name()).expect(2, "2,000,000").within(1024, 30*time.Second)
}

func TestAReportAndALineJustPastTheirLimitsLeaveTheSessionAsItWas(t *testing.T) {
	u := newUser(t)
	server := u.serve()
	id := startReview(server)
	padded := func(size int) string { return strings.Replace(reportFinding(id), "All.", strings.Repeat("x", size), 1) }
	if result := server.Call("advance_qa_orchestration", padded(256<<10)); !result.IsError || !strings.Contains(result.Text(), "256 KiB") {
		t.Errorf("a long report gives %.300s", result.Text())
	}
	line := `{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "advance_qa_orchestration", "arguments": ` +
		strings.Join(strings.Fields(padded(16*mebibyte)), " ") + "}}"
	if reply := server.Send(line); reply.Error == nil || !strings.Contains(reply.Error.Message, "16 MiB") || string(reply.ID) != "7" {
		t.Errorf("a long line gives %+v", reply)
	}
	if session := testkit.Expect[mcp.View](server, "advance_qa_orchestration", padded(250<<10)); session.Revision != 2 {
		t.Errorf("the session is at revision %d, want 2", session.Revision)
	}
}
