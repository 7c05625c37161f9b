package checks

import (
	"slices"
	"sort"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// untrustedField is what a stranger can write into a workflow's event. A member is written .name or ['name'].
var untrustedField = strings.ReplaceAll(`(?i:\.(head_ref|event\.((issue|pull_request|discussion)\.(title|body)|(comment|review|review_comment)\.body|changes\.(title|body)\.from|`+
	`pull_request\.head\.(ref|label|repo\.(default_branch|description|homepage))|workflow_run\.(head_branch|display_title)|pages[\w.\[\]*]*\.page_name|`+
	`[\w.\[\]*]*commits?[\w.\[\]*]*\.(message|(author|committer)\.(name|email)))))('\])?\s*(\}\}|\|\||[),])`, `\.`, `('\])?(\.|\[')`)

// untrustedObject is a part of the event that holds such a field.
const untrustedObject = `(\.event(\.(issue|pull_request(\.head)?|discussion|comment|review|workflow_run|commits|head_commit))?)?\s*\)`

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
		id: "workflow-script-injection", level: report.Error,
		message: "Text that a stranger controls is pasted into a script before it runs. Pass it through env, and quote the variable.",
		patterns: []pattern{
			{in: workflow, on: "github|gitea|forgejo", place: anywhere, thenText: untrustedField, when: isExpressionInScript},
			{in: workflow, on: "github|gitea|forgejo", place: anywhere, thenText: untrustedObject, when: isExpressionInScript},
			{in: workflow, on: "env", place: anywhere, thenText: `\.\w+\s*(\}\}|\|\|)`, when: pastesUntrustedVariable},
			{in: workflow, on: "github|gitea|forgejo", place: anywhere, thenText: untrustedField, when: feedsOldScript},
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

// isInCommand says whether the trigger is in a YAML value that is run, under one of the keys if any are given.
// It holds for a hunk that may not show the key, so that the host asks again with the whole file.
func (s *site) isInCommand(keys ...string) bool {
	i := sort.Search(len(s.Commands), func(i int) bool { return s.Commands[i].End > s.start })
	if i < len(s.Commands) && s.Commands[i].Start <= s.start && (len(keys) == 0 || slices.Contains(keys, s.Commands[i].Key)) {
		return true
	}
	return s.firstLine > 1 && hasPrefix(s.Text[s.starts[s.line]:], " ", "-")
}

func allowsUnsetVariables(s *site) bool {
	return !matches(`\bset -\w*u|\bnounset\b`, s.Code[:min(s.start, farBytes)])
}

// isExpressionInScript matches ${{ ... }} under run or script. The runner fills it in
// before the shell starts, so neither quotes nor the script's comments make it safe.
func isExpressionInScript(s *site) bool {
	lead := s.Text[s.lineRange().Start:s.start]
	if !matches(`\$\{\{\s*([^{}]*(&&|\|\|)\s*)?(\(\s*)*((?i:toJSON|join)\(\s*|format\('[^']*',\s*([\w.]+,\s*)*)?([\w.]+\s*\|\|\s*)*$`, lead) {
		return false
	}
	if matches(`(?i:toJSON)\([\w.\s|]*$`, lead) { // JSON is a safe literal in JavaScript, but not in a shell.
		return s.isInCommand("run")
	}
	return s.isInCommand("run", "script")
}

// pastesUntrustedVariable matches ${{ env.NAME }}, which is filled in like the field that NAME was given.
// It holds for a hunk that may not show that, so that the host asks again with the whole file.
func pastesUntrustedVariable(s *site) bool {
	if !isExpressionInScript(s) {
		return false
	}
	name := s.Text[s.end+1:]
	line := s.lineThatSets(name[:strings.IndexAny(name, " \t\r\n|}")])
	return s.firstLine > 1 || line >= 0 && matches(`\$\{\{\s*(github|gitea|forgejo)`+untrustedField, s.textLine(line))
}

// lineThatSets finds where a script's variable gets its value, or -1. A step's env may follow its script. Otherwise the nearest above counts.
func (s *site) lineThatSets(name string) int {
	step, _, _ := strings.Cut(s.Text[s.start:min(len(s.Text), s.start+farBytes)], "  - ")
	if at := strings.Index(step, " "+name+": "); at >= 0 {
		return s.lineAt(s.start + at)
	}
	from := max(0, s.start-16*farBytes)
	if at := strings.LastIndex(s.Text[from:s.start], " "+name+": "); at >= 0 {
		return s.lineAt(from + at)
	}
	return -1
}

// feedsOldScript matches a variable's value where an untouched script pastes it. A changed script has the signal itself.
func feedsOldScript(s *site) bool {
	name, value, _ := strings.Cut(s.textLine(s.line), ": ")
	if s.needsFile = strings.Contains(value, "${{"); !s.needsFile {
		return false
	}
	for _, at := range compiled(`\benv\.(\w+)\s*(?:\}\}|\|\|)`).FindAllStringSubmatchIndex(s.Text, -1) {
		use := site{excerpt: s.excerpt, line: s.lineAt(at[0]), start: at[0], end: at[1], extent: at[1]}
		if s.Text[at[2]:at[3]] == name && s.states[use.line] != changed && isExpressionInScript(&use) && use.lineThatSets(name) == s.line {
			return true
		}
	}
	return false
}

// mayRunWithSecrets holds for a hunk that does not show the events, so that the host asks again with the whole file.
func mayRunWithSecrets(s *site) bool {
	return s.firstLine > 1 || strings.Contains(s.Code[:min(len(s.Code), farBytes)], "pull_request_target")
}
