package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/shlex"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// ProofSettings says how the tests that prove findings are run, where that is not known without it.
type ProofSettings struct {
	Runners []ProofRunner `json:"runners,omitempty"`
	// Include are untracked files and folders of the work tree that tests need, such as generated code.
	Include []string `json:"include,omitempty"`
}

// ProofRunner runs the test files that Paths match.
type ProofRunner struct {
	Paths   []string `json:"paths"`
	Command string   `json:"command" doc:"It may use {path}, {name}, {test} and {report}."`
	// Suite runs the tests that a fix must not break. The default is Command.
	Suite string `json:"suite,omitempty"`
	// Report is the file, folder or glob that the commands write, where they take no {report}.
	Report string `json:"report,omitempty"`
	// Dir is where they run, and where {path} and Report start.
	Dir string `json:"dir,omitempty"`
}

func (p ProofSettings) check(faults *fault.List) {
	local := func(pointer, name string) {
		if name != "" && !filepath.IsLocal(name) {
			faults.Add(pointer, "%.200q lies outside the repository; give a path from its top folder", name)
		}
	}
	for i, name := range p.Include {
		local(fmt.Sprint("/proof/include/", i), name)
	}
	for i, r := range p.Runners {
		at := fmt.Sprint("/proof/runners/", i)
		checkGlobs(faults, at+"/paths", r.Paths)
		local(at+"/dir", r.Dir)
		local(at+"/report", r.Report)
		r.checkCommand(faults, at+"/command", r.Command)
		r.checkCommand(faults, at+"/suite", r.Suite)
	}
}

func (r ProofRunner) checkCommand(faults *fault.List, pointer, command string) {
	switch words, err := shlex.Split(command); {
	case command == "":
	case err != nil || len(words) == 0:
		faults.Add(pointer, "is not a command line; check its quotes")
	case r.Report == "" && !strings.Contains(command, "{report}"):
		faults.Add(pointer, "writes no report; have it write one to {report}, or name its file under report")
	}
}
