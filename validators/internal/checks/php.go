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
	// phpHarmless starts a number, a digest, a list of arguments or of ?, or what WordPress has escaped.
	phpHarmless = `^\(*(\(\s*(integer|bool|double)\s*\)|\[|\\?(array|absint|floatval|round|count|time|getmypid|md5|sha1|hash|bin2hex|esc_\w+)\(|` +
		`filter_(input|var)\(.*_(INT|FLOAT)\b|dirname\(__\w+\)|date\('[^']*'\)|str_repeat\(["'][?, ]+["']|(implode|join)\(.{0,8}(array_map\(\s*["'](intval|absint|escapeshellarg)|array_fill\())`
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
	phpInputText = `^(` + phpInput + `|\$_SERVER\[['"]?(PHP_SELF|REQUEST_URI|QUERY_STRING|HTTP_REFERER|HTTP_USER_AGENT)\b)`
	// phpKeepsMarkup are the functions that leave a tag in their first argument as it is.
	phpKeepsMarkup = `^(mb_)?([lr]?trim|strto(lower|upper)|[ul]cfirst|ucwords|substr|str_pad|str_repeat|nl2br|wordwrap|` +
		`(add|strip)slashes|(raw)?urldecode|base64_decode|html_entity_decode|htmlspecialchars_decode|strval|wp_unslash)$`
	// phpCleansPath are those that leave no folder in it, and phpKeepsKeys those that leave a client's keys in an array.
	phpCleansPath = `^(basename|pathinfo|intval|absint|md5|sha1|crc32|hash|bin2hex|(raw)?urlencode|http_build_query|sanitize_\w+)$`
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
		case "str_replace", "str_ireplace":
			passes = i > 0 && (isPath || !strings.Contains(s.text(arguments[0]), "<"))
		case "printf", "sprintf":
			verbs := compiled(`%[-+\d.]*[a-zA-Z]`).FindAllString(strings.ReplaceAll(s.text(arguments[0]), "%%", ""), -1)
			passes = i == 0 || i <= len(verbs) && strings.HasSuffix(verbs[i-1], "s")
		default:
			passes = i == 0 && (matches(phpKeepsMarkup, name) || isPath && !matches(phpCleansPath, name))
		}
		if passes && s.yieldsInput(argument, isPath) {
			return true
		}
	}
	return false
}
