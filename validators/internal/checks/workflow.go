package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var scriptInjection = check{
	id: "workflow-script-injection", level: report.Error,
	message: "Text that a stranger controls is pasted into a script before it runs. Pass it through env, and quote the variable.",
}

// untrustedField is what a stranger can write into a workflow's event. A member is written .name or ['name'].
var untrustedField = strings.ReplaceAll(`(?i:\.(head_ref|event\.((issue|pull_request|discussion)\.(title|body)|(comment|review|review_comment)\.body|changes\.(title|body)\.from|`+
	`pull_request\.head\.(ref|label|repo\.(default_branch|description|homepage))|workflow_run\.(head_branch|display_title)|pages[\w.\[\]*]*\.page_name|`+
	`[\w.\[\]*]*commits?[\w.\[\]*]*\.(message|(author|committer)\.(name|email)))))('\])?\s*(\}\}|\|\||[),])`, `\.`, `('\])?(\.|\[')`)

// untrustedObject is a part of the event that holds such a field.
const untrustedObject = `(\.event(\.(issue|pull_request(\.head)?|discussion|comment|review|workflow_run|commits|head_commit))?)?\s*\)`

// untrustedOrVariable has the variable's name as its first group.
var untrustedOrVariable = `\benv\.([\w-]+)\s*(?:\}\}|\|\|)|\b(?:github|gitea|forgejo)(?:` + untrustedField + `|` + untrustedObject + `)`

// yieldsNext is the start of an expression whose value may be the text of the name that follows.
const yieldsNext = `^\$\{\{\s*([^{}]*(&&|\|\|)\s*)?(\(\s*)*((?i:toJSON|join)\(\s*|format\(\s*'[^']*',\s*([\w.]+,\s*)*)?([\w.]+\s*\|\|\s*)*$`

// A paste is one way in which a stranger's text reaches a script.
type paste struct {
	// text is that of the lines on its way, by which it is known at the base.
	text string
	// line is the first of those that the change wrote, or else the script's.
	line      int
	isWritten bool
}

// newInjections compares both sides as wholes, since an edit anywhere can make a script of an old line.
func newInjections(call *sdk.Call, file report.File) (signals []report.Signal) {
	if kind, _ := languageOf(&file); kind != workflow || file.Status == report.Deleted {
		return nil
	}
	if file.Status != report.Added {
		head, _ := call.Lookup("head:" + file.Path) // Without it, the hunks are read.
		file.HeadText = head.Text
	}
	pastes, old := pastesOn(file, '+'), map[string]int{}
	base := report.File{Path: cmp.Or(file.OldPath, file.Path), Language: file.Language}
	if kind, _ := languageOf(&base); kind == workflow && len(pastes) > 0 {
		if file.HeadText == "" {
			base.Hunks = file.Hunks
		} else {
			base.HeadText, _ = call.Base(file) // Without it, all are new.
		}
		for _, p := range pastesOn(base, '-') {
			old[p.text]++
		}
	}
	reported := map[int]bool{}
	for _, isWritten := range []bool{false, true} { // Of two that are alike, the untouched one is the old one.
		for _, p := range pastes {
			if p.isWritten != isWritten {
				continue
			}
			if old[p.text]--; old[p.text] < 0 && !reported[p.line] {
				signals, reported[p.line] = append(signals, scriptInjection.signal(&file, report.Head, p.line)), true
			}
		}
	}
	return signals
}

func pastesOn(file report.File, mark byte) (pastes []paste) {
	_, syntax := languageOf(&file)
	for _, x := range excerptsOf(syntax, file, mark) {
		scripts := x.Commands
		if x.firstLine > 1 { // A hunk may not show its keys.
			scripts = []lex.Command{{Range: lex.Range{End: len(x.Text)}, Key: "run"}}
		}
		for _, script := range scripts {
			if script.Key == "run" || script.Key == "script" {
				pastes = append(pastes, x.pastesIn(script.Range, script.Key, nil)...)
			}
		}
	}
	return pastes
}

// pastesIn reads the ${{ ... }} of a script, or of the variable that one pastes on the lines via.
// The runner fills them in before the shell starts, so neither quotes nor the script's comments make them safe.
func (x *excerpt) pastesIn(value lex.Range, key string, via []int) (pastes []paste) {
	isVariable := len(via) > 0
	if anchored, isAlias := x.anchored(value); isAlias {
		value, via = anchored, append(via, x.lineAt(value.Start))
	}
	if !strings.Contains(x.text(value), "${{") {
		return nil
	}
	text := strings.ReplaceAll(strings.ReplaceAll(x.text(value), "\\\n", " \n"), `\n`, "  ") // As double quotes wrap.
	for _, at := range compiled(untrustedOrVariable).FindAllStringSubmatchIndex(text, -1) {
		lead := text[max(0, at[0]-farBytes):at[0]]
		lead = lead[max(0, strings.LastIndex(lead, "${{")):]
		// JSON is a safe literal in JavaScript, but not in a shell.
		if !matches(yieldsNext, lead) || key == "script" && matches(`(?i:toJSON)\([\w.\s|]*$`, lead) {
			continue
		}
		start := value.Start + at[0]
		lines := append(slices.Clone(via), x.lineAt(start))
		if at[2] < 0 {
			pastes = append(pastes, x.pasteOver(lines))
		} else if given, isSet := x.variable(text[at[2]:at[3]], start); isSet && !isVariable {
			pastes = append(pastes, x.pastesIn(given, key, lines)...)
		}
	}
	return pastes
}

func (x *excerpt) pasteOver(lines []int) (p paste) {
	written := slices.IndexFunc(lines, func(line int) bool { return x.states[line] == changed })
	p.line, p.isWritten = x.firstLine+lines[max(written, 0)], written >= 0
	for _, line := range lines {
		p.text += x.textLine(line) + "\n"
	}
	return p
}

// anchored is the value that an alias stands for.
func (x *excerpt) anchored(value lex.Range) (_ lex.Range, isAlias bool) {
	alias := compiled(`^\s*\*([^\s,\]}]+)\s*(?:#|$)`).FindStringSubmatch(x.text(value))
	for end := value.Start; alias != nil; {
		if end = strings.LastIndex(x.Code[:end], "&"+alias[1]); end < 0 {
			break
		}
		if after := end + len("&"+alias[1]); x.Text[after] <= ' ' {
			return x.valueFrom(after), true
		}
	}
	return value, false
}

// variable finds the value of one that a script pastes. A step's env may follow its script. Otherwise the nearest above counts.
func (x *excerpt) variable(name string, use int) (_ lex.Range, isSet bool) {
	key := " " + name + ": "
	step, _, _ := strings.Cut(x.Text[use:min(len(x.Text), use+farBytes)], "  - ")
	if at := strings.Index(step, key); at >= 0 {
		return x.valueFrom(use + at + len(key)), true
	}
	from := max(0, use-16*farBytes)
	if at := strings.LastIndex(x.Text[from:use], key); at >= 0 {
		return x.valueFrom(from + at + len(key)), true
	}
	return lex.Range{}, false
}

// valueFrom runs to the end of the last line that stands right of the key before start.
func (x *excerpt) valueFrom(start int) lex.Range {
	line := x.lineAt(start)
	lead := x.Text[x.starts[line]:start]
	column := len(lead) - len(strings.TrimLeft(lead, " -"))
	if !strings.Contains(lead, ":") { // The value is a list's item, or starts below its key.
		column = indentation(lead) - 1 + strings.Count(lead[:column], "-")
	}
	for line++; line < len(x.states) && (x.textLine(line) == "" || indentation(x.Text[x.starts[line]:]) > column); {
		line++
	}
	return lex.Range{Start: start, End: x.starts[line]}
}
