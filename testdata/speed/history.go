//go:build linux

package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/qa-orch/qa-orch/testdata/reportgen"
)

func (l *lab) writeReport(write func(io.Writer) error) string {
	file := must(os.CreateTemp(l.scratch, "report"))
	check(write(file))
	check(file.Close())
	return file.Name()
}

func (l *lab) record(data, file string, number int) sample {
	return measure(l.qaOrch(data, "tests", "import", file, "--branch", "main", "--commit", fmt.Sprintf("%040x", number+1)))
}

func (l *lab) importJUnit() string {
	return l.importBeside(reportgen.Run{Tests: 100_000}.JUnit, "go-junit", "peers/junit")
}

func (l *lab) importGoTest() string {
	return l.importBeside(reportgen.Run{Tests: 100_000}.GoTest, "gotestsum", "peers/gotest")
}

// importBeside imports into an empty store each time, so that every test's name has to be stored too.
func (l *lab) importBeside(write func(io.Writer) error, peerName, program string) string {
	file := l.writeReport(write)
	return row(peerName, race(func() sample { return l.record(l.folder(), file, 0) },
		func() sample { return measure(l.peer(l.scratch, program, file)) }))
}

func (l *lab) query(command string) string {
	importNext := func() sample {
		l.imported++
		file := l.writeReport(reportgen.Run{Tests: 20_000, Number: l.imported}.JUnit)
		defer os.Remove(file)
		return l.record(l.history, file, l.imported)
	}
	if l.history == "" {
		for l.history = l.folder(); l.imported < 200; {
			importNext()
		}
	}
	args := []string{"tests", command}
	if command == "failing" {
		args = append(args, "--branch", "main")
	}
	r := race(func() sample { return measure(l.qaOrch(l.history, args...)) }, importNext)
	return row(fmt.Sprintf("one more import (%d MB stored)", diskBytes(l.history)/1e6), r)
}

// wrap times what `tests run` adds to a runner, which here waits a second and copies a report into place.
func (l *lab) wrap() string {
	data, report := l.folder(), filepath.Join(l.scratch, "wrapped.xml")
	runner := []string{"sh", "-c", `sleep 1; cp "$0" "$1"`, l.writeReport(reportgen.Run{Tests: 2000}.JUnit), report}
	r := race(func() sample {
		return measure(l.qaOrch(data, append([]string{"tests", "run", "--report", report, "--"}, runner...)...))
	},
		func() sample { return measure(exec.Command(runner[0], runner[1:]...)) })
	return fmt.Sprintf("%s | | %s | the runner alone, %s | %s more |", r.ours, millis(r.cold), millis(r.peer.wall), millis(r.ours.wall-r.peer.wall))
}

func diskBytes(dir string) (total int64) {
	check(filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
		return err
	}))
	return total
}
