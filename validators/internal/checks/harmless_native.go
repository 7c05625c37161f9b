package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// A sink is the language into which a value of C or PHP is pasted. No escaping makes a format or code safe, so those have none.
type sink struct {
	// own is what the name of an escape for it may mention, of all the otherLanguages.
	own string
	// isBare is for a place in SQL with no quotes around it.
	isBare bool
	// isJoined is for what is made one text, so that a list no longer keeps its items apart.
	isJoined bool
}

const (
	sqlNames   = `sql|(^|\W)(pg_|pq)|db\b|pdo|conn|real_escape|escape_?string`
	shellNames = `shell|cmd|command|arg(ument)?s?\b`
	htmlNames  = `html|markup|xml|attr|text_?(field|area)|kses|purif|url|(\b|_)uri`
	// otherLanguages are what an escape's name may show it to be for.
	otherLanguages = sqlNames + `|` + shellNames + `|` + htmlNames + `|regex|preg|quotemeta|js|ldap|csv|like|strescape|email|file_?name|title`
	// undoes is in the name of a function that takes escaping away.
	undoes = `un(quot|escap|saniti|slash)|(\b|_)(de|not?|strip|remove)_?(quot|escap|slash)|decode`

	// nativeHarmless starts a call that gives a number, a digest or a list of ?.
	nativeHarmless = `^\\?(std::)?(to_string|ato[il]|sto[il]|int|(int|float|bool)val|absint|(str)?len|round|count|time|get(my)?pid|bin2hex|\w*placeholders?)\(|` +
		`^\\?(md5|sha1|hash)\(|^filter_(input|var)\(.*_(INT|FLOAT)\b|^dirname\(__\w+\)|^date\('[^']*'\)|^(str_repeat\(|array_fill\(.*,\s*)["'](\?|%[ds]|[, ])+["']`
	// passesText are the functions that add only their other arguments to a value, and take no escape out of it.
	passesText = `^\\?([lr]?trim|implode|join|strto(lower|upper)|array_(filter|unique|values))$`
	// maxJudged bounds the expressions that are judged for one trigger.
	maxJudged = 300
)

var sinks = map[string]sink{"sql-from-string": {own: sqlNames}, "shell-from-string": {own: shellNames}}

// fits says whether an escape of this name serves the sink.
func (k sink) fits(name string) bool {
	return k.own != "" && (matches(k.own, name) || !matches(otherLanguages, name)) && (!k.isBare || !matches(`escape_?string|esc_sql`, name))
}

// isNativeHarmless judges an expression of C or PHP that is no join and no choice. Only its outermost call counts.
func (s *site) isNativeHarmless(r lex.Range) bool {
	code, text := s.code(r), s.text(r)
	if matches(`^\(\s*(int|integer|float|double|bool)\s*\)|^-?[\d.]*$|^nullptr$|^(\$?[\w\\]*::)*\\?(k[A-Z]\w*|[A-Z_][A-Z\d_]{2,})$|::[A-Z\d_]+$`, code) {
		return true
	}
	call, isCall := s.callIn(r)
	if hasPrefix(code, "[", "array(") {
		call.end = r.Start + strings.IndexAny(code, "[(") + 1
		return !s.sink.isJoined || s.areConstant(call.arguments())
	} else if !isCall {
		name := strings.ToLower(lex.LastWord(compiled(`(\[[^\]]*\])+$`).ReplaceAllString(code, "")))
		return s.wasMadeHarmless(code) || namesSafeValue(name) && s.sink.own != "" && (name != "pid" || s.language == cFamily)
	}
	callee, arguments := strings.ToLower(strings.TrimSpace(s.Code[r.Start:call.end-1])), call.arguments()
	switch {
	case callee == "array_map" && len(arguments) > 0:
		mapper := strings.ToLower(strings.TrimRight(s.text(arguments[0]), `'"] `))
		return matches(nativeHarmless, lex.LastWord(mapper)+"(") || s.escapes(mapper)
	case matches(passesText, callee):
		s.sink.isJoined = true
		return s.areConstant(arguments)
	}
	isRawDigest := matches(`(?i),\s*(binary: )?true\s*\)$`, text)
	return matches(nativeHarmless, text) && !isRawDigest || s.escapes(callee)
}

func (s *site) escapes(callee string) bool {
	name := lex.LastWord(callee)
	return (makesSafe(name) || hasPrefix(name, "esc_")) && s.sink.fits(callee)
}

// callIn gives a site for the call with which an expression ends.
func (s *site) callIn(r lex.Range) (call site, isCall bool) {
	call = *s
	for at := r.Start; at < r.End && !isCall; at++ {
		if s.Code[at] == '(' {
			call.end, at = at+1, s.operandEnd(at+1, "")
			isCall = at == r.End-1
		}
	}
	return call, isCall
}
