package checks

import (
	"sort"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// shellChecks are for scripts, and for the commands in Dockerfiles, Makefiles and CI files.
var shellChecks = []check{
	{
		id: "shell-pipe-to-shell", level: report.Notice, scope: outsideTests,
		message:  "A download is run unchecked, so whoever controls the server controls this machine. Pin it and verify its digest.",
		patterns: []pattern{{in: commands, on: "curl |wget ", then: `[^\n|;]*\|\s*(sudo( -\w+)* )?(ba|z)?sh\b`, when: isCommand}},
	},
	{
		id: "shell-remove-empty-path", level: report.Warning,
		message:  "If the variable is empty, this removes from the root. Write ${name:?}.",
		patterns: []pattern{{in: shell | workflow, on: "rm -", thenText: `[a-zA-Z]*[rR][a-zA-Z]*( -\w+)* "?\$(\w+|\{\w+\})"?/"?(\*|\s|$)`, when: allowsUnsetVariables}},
	},
	{
		id: "shell-world-writable", level: report.Warning, scope: outsideTests,
		message: "Mode 777 lets every user replace this file. Grant only what is needed.",
		patterns: []pattern{
			{in: commands, on: "chmod ", then: `(-\w+ )?0?777\b`, when: isCommand},
			{in: golang | python | ruby | script, on: "Chmod(|chmod(|chmodSync(", argument: `^0o?777$`},
		},
	},
	{
		id: "workflow-untrusted-checkout", level: report.Warning,
		message:  "This workflow holds the repository's secrets and checks out a stranger's code. Use pull_request, or never run that code.",
		patterns: []pattern{{in: workflow, on: "ref:", thenText: `.*github\.(event\.pull_request\.head\.(sha|ref)|head_ref)`, when: mayRunWithSecrets}},
	},
	{
		id: "workflow-write-all", level: report.Warning,
		message:  "Every step gets a token that can change everything. List only the permissions that are needed.",
		patterns: []pattern{{in: workflow, on: "permissions: write-all"}},
	},
}

// isCommand tells a command in a YAML file from prose that mentions one.
func isCommand(s *site) bool { return s.language&(yaml|workflow) == 0 || s.isInCommand() }

// isInCommand says whether the trigger is in a YAML value that is run.
// It holds for a hunk that may not show the key, so that the host asks again with the whole file.
func (s *site) isInCommand() bool {
	i := sort.Search(len(s.Commands), func(i int) bool { return s.Commands[i].End > s.start })
	if i < len(s.Commands) && s.Commands[i].Start <= s.start {
		return true
	}
	return s.firstLine > 1 && hasPrefix(s.Text[s.starts[s.line]:], " ", "-")
}

func allowsUnsetVariables(s *site) bool {
	return !matches(`\bset -\w*u|\bnounset\b`, s.Code[:min(s.start, farBytes)])
}

// mayRunWithSecrets holds for a hunk that does not show the events, so that the host asks again with the whole file.
func mayRunWithSecrets(s *site) bool {
	return s.firstLine > 1 || strings.Contains(s.Code[:min(len(s.Code), farBytes)], "pull_request_target")
}
