package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// untrustedField is what a stranger can write into a workflow's event. A member is written .name or ['name'].
var untrustedField = strings.ReplaceAll(`(?i:\.(head_ref|event\.((issue|pull_request|discussion)\.(title|body)|(comment|review|review_comment)\.body|`+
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
			{in: workflow, on: "github", place: anywhere, thenText: untrustedField, when: isExpressionInScript},
			{in: workflow, on: "github", place: anywhere, thenText: untrustedObject, when: isExpressionInScript},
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

const commandKey = `^[\s-]*(run|\w*script|commands?|cmd|args|shell|entrypoint):`

// isCommand tells a command in a YAML file from prose that mentions one.
func isCommand(s *site) bool {
	return s.language&(yaml|workflow) == 0 || matches(commandKey, s.lineStart()) || matches(commandKey, s.parent("run:", "- run:", "script:", "before_script:", "command", "- command", "args:"))
}

func allowsUnsetVariables(s *site) bool {
	return !matches(`\bset -\w*u|\bnounset\b`, s.Code[:min(s.start, farBytes)])
}

// isExpressionInScript matches ${{ ... }} under run or script. The runner fills it in
// before the shell starts, so quotes do not make it safe.
func isExpressionInScript(s *site) bool {
	lead := s.Text[s.lineRange().Start:s.start]
	if !matches(`\$\{\{\s*([^{}]*(&&|\|\|)\s*)?(\(\s*)*((?i:toJSON|join)\(\s*|format\('[^']*',\s*([\w.]+,\s*)*)?([\w.]+\s*\|\|\s*)*$`, lead) {
		return false
	}
	key, parents := `(run|script)`, []string{"run:", "- run:", "script:"}
	if matches(`(?i:toJSON)\([\w.\s|]*$`, lead) { // JSON is a safe literal in JavaScript, but not in a shell.
		key, parents = `run`, parents[:2]
	}
	if s.Code[s.start] == ' ' {
		return isInBlockOf(key, s)
	}
	isInFlow := matches(`^[^#]*[{,]\s*`+key+`:\s*("([^"\\]|\\.)*|'([^']|'')*)$`, lead)
	return isInFlow || matches(`^[\s-]*`+key+`:`, s.lineStart()) || s.parent(parents...) != "" && !isUnderOtherKey(s) || isInBlockOf(key, s)
}

// isInBlockOf goes by the text, since the runner fills in a script's comment like any other line, but no comment of YAML.
func isInBlockOf(key string, s *site) bool {
	const longestScript = 5000
	depth := indentation(s.Text[s.starts[s.line]:])
	for line := s.line - 1; line >= max(s.line-longestScript, 0) && depth > 0; line-- {
		text := s.Text[s.starts[line]:s.starts[line+1]]
		if len(text)-len(strings.TrimLeft(text, " -")) < depth && matches(`^[ -]*`+key+`: *[|>]`, text) {
			return true
		}
		if strings.TrimSpace(text) != "" {
			depth = min(depth, indentation(text))
		}
	}
	return depth > 0 && s.firstLine > 1 // The host asks again with the whole file.
}

// isUnderOtherKey matches the keys that follow "- run:" in a step, such as env, which stand deeper than its dash.
func isUnderOtherKey(s *site) bool {
	return matches(`^\s*(name|if|working-directory):`, s.lineStart()) || s.parent("env:", "with:", "run:", "- run:", "script:") == "env:"
}

// mayRunWithSecrets holds for a hunk that does not show the events, so that the host asks again with the whole file.
func mayRunWithSecrets(s *site) bool {
	return s.firstLine > 1 || strings.Contains(s.Code[:min(len(s.Code), farBytes)], "pull_request_target")
}
