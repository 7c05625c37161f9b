package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// phpCall stands before a call of a function, and not before a method or a declaration of that name.
	phpCall = `(^|[^\w$>: ]|=>|[^:]:|[^\w ] |\b(return|echo|print|else|and|or|php) )\s*`
	// phpInput is what a client sends.
	phpInput = `\$_(GET|POST|REQUEST|COOKIE)\b`
)

var phpChecks = []check{
	{
		id: "php-open-input", level: report.Warning, scope: outsideTests,
		message: "A client chooses the file or address that is read or run. Map the parameter to a fixed set of targets.",
		patterns: []pattern{{
			in: php, on: "include|include_once|require|require_once|readfile|file_get_contents|fopen|unlink", before: phpCall,
			then: `[ (]`, when: opensInput,
		}},
	},
	{
		id: "php-extract-input", level: report.Warning, scope: outsideTests,
		message:  "A client can set any variable here. Read the parameters that you need by name.",
		patterns: []pattern{{in: php, on: "extract(", before: phpCall, argument: `^(` + phpKeepsKeys + `\(|[^(\[]|\[[^\]]*\]|\([^()]*\))*` + phpInput}},
	},
}

const (
	phpInputText = `^(` + phpInput + `|\$_SERVER\[['"]?(PHP_SELF|REQUEST_URI|QUERY_STRING|HTTP_REFERER|HTTP_USER_AGENT|HTTP_X_\w+|PATH_INFO)\b)`
	// phpKeepsMarkup are the functions that leave a tag in their first argument as it is.
	phpKeepsMarkup = `^(mb_)?([lr]?trim|strto(lower|upper)|[ul]cfirst|ucwords|substr|str_pad|str_repeat|nl2br|wordwrap|` +
		`strrev|strtr|stri?str|basename|print_r|var_export|current|reset|end|convert_encoding|utf8_encode|addc?slashes|strval)$`
	// phpCleansPath are those that leave no folder in it, and phpKeepsKeys those that leave a client's keys in an array.
	phpCleansPath = `^(basename|intval|absint|md5|sha1|crc32|hash|bin2hex|(raw)?urlencode|http_build_query|sanitize_(file_name|key|title))$`
	phpKeepsKeys  = `(array_(merge|replace|filter|map|change_key_case)\w*|json_decode|unserialize|wp_unslash|wp_parse_args|stripslashes_deep)`
	// Code that stands before or after a value, and makes a number or a truth of it.
	phpUsedBefore = `(\(\s*(int|integer|float|bool)\s*\)|[=!<>]=|[!<>+*/%$-]|::)$`
	phpUsedAfter  = `^([=!]=|[<>+*/%&|-]|\?[^?>:]|(and|or)\b)`
)

// printsInput says whether what a client sent is printed with its markup.
func printsInput(s *site) bool { return s.yieldsInput(s.statementRest(), false) }

// opensInput says whether a client's text is part of the path that is included, or that a function takes first.
func opensInput(s *site) bool {
	if hasPrefix(strings.ToLower(s.Code[s.start:s.end]), "include", "require") {
		return s.yieldsInput(s.statementRest(), true)
	}
	arguments := s.arguments()
	return len(arguments) > 0 && s.yieldsInput(arguments[0], true)
}

func (s *site) statementRest() lex.Range {
	code, _, _ := strings.Cut(s.Code[s.start:s.operandEnd(s.start, ";")], "?>")
	return lex.Range{Start: s.start, End: s.start + len(code)}
}

// yieldsInput says whether a client's text can be part of an expression's value, as markup or as a path.
func (s *site) yieldsInput(r lex.Range, isPath bool) bool {
	for at := r.Start; at < r.End; at++ {
		start, found := at, false
		switch {
		case s.Code[at] == '[':
			at = s.operandEnd(at+1, "")
		case s.Code[at] == '(':
			head := strings.TrimRight(s.Code[r.Start:at], " ")
			name := lex.LastWord(head)
			if hasSuffix(head[:len(head)-len(name)], "->", "::") { // A method is not PHP's function of that name.
				name = compiled(`[$\w>:-]*$`).FindString(head[max(len(head)-nearBytes, 0):])
			}
			start, found = r.Start+len(head)-len(name), s.passesInput(strings.ToLower(name), at, isPath)
			at = s.operandEnd(at+1, "")
		case strings.HasPrefix(s.Code[at:], "$_") && matches(phpInputText, s.Text[at:r.End]):
			found = true
			for at += lex.WordLength(s.Code[at+2:]) + 1; at < r.End && s.Code[at+1] == '['; {
				at = s.operandEnd(at+2, "")
			}
		}
		if found && !matches(phpUsedBefore, strings.TrimSpace(s.Code[max(r.Start, start-nearBytes):start])) &&
			!matches(phpUsedAfter, strings.TrimSpace(s.Code[min(at+1, r.End):r.End])) {
			s.extent = max(s.extent, min(at+1, r.End))
			return true
		}
	}
	return false
}

// passesInput says whether the call with this name and bracket hands on a client's text. An unknown function may escape markup, but seldom checks a path.
func (s *site) passesInput(name string, bracket int, isPath bool) bool {
	call := *s
	call.end = bracket + 1
	arguments := call.arguments()
	for i, argument := range arguments {
		var passes bool
		switch name {
		case "", "echo", "print", "die", "exit", "implode", "join":
			passes = true
		case "str_replace", "str_ireplace", "preg_replace":
			passes = i == 1 || i == 2 && (isPath || !matches(`["']<["']`, s.text(arguments[0]))) && !strings.Contains(s.text(arguments[0]), "[^")
		case "pathinfo":
			passes = len(arguments) == 1 || strings.Contains(s.text(arguments[1]), "DIRNAME")
		case "printf", "sprintf":
			verbs := compiled(`%('.|[-+\d.$])*[a-zA-Z]`).FindAllString(strings.ReplaceAll(s.text(arguments[0]), "%%", ""), -1)
			passes = i == 0 || i > len(verbs) || strings.HasSuffix(verbs[i-1], "s") || strings.Contains(verbs[i-1], "$")
		default:
			passes = keepsInput(name, i, isPath)
		}
		if passes && s.yieldsInput(argument, isPath) {
			return true
		}
	}
	return false
}

// keepsInput says whether a function hands on its argument number i.
func keepsInput(name string, i int, isPath bool) bool {
	if isPath {
		return !matches(phpCleansPath, name) && (i == 0 || !matches(phpKeepsMarkup, name))
	}
	escapesOther := contains(name, "quote", "escape", "esc_") && !sink{own: htmlNames + "|js"}.fits(name)
	return i == 0 && matches(phpKeepsMarkup, name) || matches(undoes, name) || escapesOther
}

func allowsAnyClass(s *site) bool {
	return !s.hasArgument(`allowed_classes["']\s*=>\s*(?i:false|\[|array\()`)
}
