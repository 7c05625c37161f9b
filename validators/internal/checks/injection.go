package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// injectionChecks find data that is pasted into another language.
var injectionChecks = []check{
	{
		id: "sql-from-string", level: report.Warning, scope: outsideTests,
		message: "A value is pasted into SQL, which allows injection. Pass it as a bound parameter.",
		patterns: []pattern{
			{in: programs | cFamily | php, on: "WHERE|AND|OR|SET|VALUES|HAVING|where|values|set", place: inString, when: pastesValueIntoStatement},
			{in: cFamily | php, on: "Where|Values|Set|and|or", place: inString, when: pastesValueIntoStatement},
			{in: php, on: "query(|mysql_query(|mysqli_query(|pg_query(", argument: `^` + phpInput, before: `^|[^\w>]|(?i:db|pdo|mysqli|conn\w*|link)->`},
			{in: php, on: "SELECT|FROM|from|BY|LIMIT|CALL|TABLE|LIKE", place: inString, when: pastesValueIntoStatement},
			{in: ruby, on: "where|not|having|find_by|exists?|update_all|delete_by|joins", when: pastesValueIntoCondition},
			{in: ruby, on: "order|reorder|group|select|pluck", then: `[( ]("[^"\n]*#\{)?params\[`},
			{in: script, on: "whereRaw(|havingRaw(|where(|andWhere(|orWhere(", when: pastesValueIntoCondition},
			{in: php, on: "whereraw(|orwhereraw(|havingraw(|where(|andwhere(|orwhere(", when: pastesValueIntoCondition},
			{in: golang, on: "Where(|Having(", when: pastesValueIntoCondition},
			{in: shell, on: "psql |mysql |sqlite3 ", thenText: `[^\n]*"[^"\n]*\b(WHERE|VALUES|SET)\b[^"\n]*[=(,] *'?` + shellValue},
		},
	},
	{
		id: "sql-name-from-string", level: report.Notice, scope: outsideTests,
		message: "A name or clause is pasted into SQL, where it cannot be bound. Make sure that it comes from a fixed list.",
		patterns: []pattern{
			{in: python | ruby | script | jvm, on: "execute(|executemany(|executeQuery(|executeUpdate(|execSQL(|rawQuery(|query(|raw(|find_by_sql(|queryRawUnsafe(|executeRawUnsafe(", when: pastesNameIntoStatement},
			{in: golang, on: "Query(|QueryRow(|Exec(|QueryContext(|QueryRowContext(|ExecContext(", when: pastesNameIntoStatement},
		},
	},
	{
		id: "shell-from-string", level: report.Warning, scope: outsideTests,
		message: "A shell command is built from a value, which allows injection. Pass a list of arguments and use no shell.",
		patterns: []pattern{
			{in: python, on: "os.system(|os.popen(|getoutput(|getstatusoutput(|create_subprocess_shell(", when: takesVariable},
			{in: python, on: "run(|call(|check_call(|check_output(|Popen(", when: takesVariableWithShell},
			{in: script, on: "exec(|execSync(|execAsync(|exec)(", before: `^|[^.\w]|\b(child_?[pP]rocess|cp|shell(js)?)\.|require\(.*\)\.`, when: takesBuiltString},
			{in: script, on: "spawn(|spawnSync(|execFile(|execFileSync(|execa(|execaSync(", when: takesVariableWithShell},
			{in: ruby, on: "system|exec|spawn", before: `^|[^.\w:]|Kernel\.|Process\.`, when: takesBuiltString},
			{in: script, on: "exec(|execSync(", before: `^|[^.\w]|\b(child_?[pP]rocess|cp)\.`, then: `(req\.|(cmd|command)[,)])`, unless: `\bfunction exec|\bexec(Sync)?\(([^()]|\([^()]*\))*\)\s*\{$`},
			{in: ruby, on: "system|exec|spawn", then: `[( ]params\[`},
			{in: ruby, on: "IO.popen|Open3.capture2|Open3.capture2e|Open3.capture3|Open3.popen2|Open3.popen2e|Open3.popen3", when: takesBuiltString},
			{in: ruby | php, on: "`|%x", when: opensBuiltString},
			{in: cFamily, on: "system(|popen(|_popen(|_wsystem(|_wpopen(", before: cCall, when: callsWithVariable},
			{in: php, on: "shell_exec(|exec(|system(|passthru(|popen(|proc_open(", before: phpCall, when: takesVariable},
			{in: jvm, on: "getRuntime().exec(", unless: `new String|arrayOf|\bargs\b`, when: takesVariable},
			{in: programs | cFamily | php, on: "-c|/c|/C", place: inString, when: givesShellVariable},
			{in: shell, on: "sh -c |bash -c ", before: `^|[^.\w]`, thenText: shellStringWithValue},
		},
	},
	{
		id: "code-from-string", level: report.Warning, scope: outsideTests,
		message: "A value is run as code. Parse it as data, or choose from a fixed table.",
		patterns: []pattern{
			{in: python, on: "eval(|exec(", before: `^|[^.\w]`, unless: `\bdef (eval|exec)\(`, when: takesVariable},
			{in: script, on: "eval(", before: `^|[^.\w$]|(window|globalThis)\.`, unless: `\bfunction eval\(|\beval\([^()]*\)\s*\{|(^|[{},;])\s*((public|protected|private|abstract|static|override|async) +)*eval\([^()]*\)\s*:`, when: takesVariable},
			{in: script, on: "runInNewContext(|runInThisContext(", when: takesVariable},
			{in: php, on: "eval(|create_function(", before: phpCall, when: takesAnyVariable},
			{in: php, on: "assert(|call_user_func(|call_user_func_array(", before: phpCall, then: `\s*` + phpInput + `\[[^\]]*\]\s*[,)]`},
			{in: php, on: "_GET[|_POST[|_REQUEST[|_COOKIE[", before: `\$`, then: `[^\]]*\]\(`},
			{in: shell, on: "eval ", before: `^\s*|[;&|]\s*`, thenText: `"?\$[\w{]|` + shellStringWithValue},
			{in: script, on: "new Function(", when: takesAnyVariable},
			{in: ruby, on: "eval", before: `^|[^.\w:]|Kernel\.`, unless: `\bdef eval\b`, when: takesVariable},
			{in: ruby, on: "send|public_send|instance_eval|class_eval", then: `[( ]params\[`},
			{in: ruby, on: "constantize|safe_constantize", before: `params\[[^\]]*\][\w.&]*\.`},
		},
	},
	{
		id: "html-from-string", level: report.Warning, scope: outsideTests,
		message: "A value reaches HTML unescaped, which allows script injection. Set it as text, or sanitize it.",
		patterns: []pattern{
			{in: script, on: "innerHTML|outerHTML", before: `\.`, then: `\s*\+?=[^=]`, when: assignsVariable},
			{in: script, on: "__html", then: `\s*:`, unless: `JSON\.stringify`, when: assignsVariable},
			{in: script, on: "document.write(", when: takesVariable},
			{in: script, on: "insertAdjacentHTML(", when: takesAnyVariable},
			{in: script, on: "res.send(", thenText: "[\"'`]<\\w.*\\breq\\.", when: takesBuiltString},
			{in: python, on: "mark_safe(|Markup(|render_template_string(", when: takesBuiltString},
			{in: ruby, on: "html_safe", before: `(params\[[^\]]*\]|#\{[^"]*")\.`, unless: `(?i)escape|sanitize|\bh[( ]`},
			{in: ruby, on: "raw", before: `^|[^.\w]`, then: `[( ]params\[`},
			{in: php, on: "die(|exit(|printf(|print", before: phpCall, when: printsInput},
			{in: php, on: "echo|<?=", before: `^|[^$]`, when: printsInput},
			{in: golang, on: "template.HTML(", when: takesBuiltString},
		},
	},
}

const (
	// shellValue is an argument or a variable, but no CONSTANT.
	shellValue           = `\$\{?[a-z1-9@*]`
	shellStringWithValue = `"([^"\n]*[^"\n\\])?` + shellValue

	sqlStatement = `(?is)^[\s(]*((?-i:select|SELECT)\s.*\bfrom\s|(?-i:Select\s.*\bFrom \S+ Where)\s|(?-i:CALL) \w+\(|(insert|replace)\s+(or \w+ |ignore )?into\s|update\s+\S+\s+set\s|` +
		`(?-i:SELECT\s\S?$|UPDATE\s.*\sSET\s|SHOW\s.*\sLIKE\s)|delete\s+from\s|with\s.*\bas\s*\(|(drop|alter|truncate|create)\s+table\s)`
	sqlClause = `\b(WHERE|AND|OR|HAVING)\s+\(?[\w."\x60]+\s*([=<>]|!=|I?LIKE\b|IN\b|BETWEEN\b)|\bORDER BY |^ (where|and|or) [\w.\x60]+ ?(=|like) ?'`
	// sqlValue is the text that comes before a value, as opposed to a name or a clause.
	sqlValue = `(?is)([=<>]|\bi?like|\bbetween(\s+\S+\s+and)?|\bin\s*\(|\bvalues\s*\(([^()]*,)?)\s*(\\?['"]%?)?$|[(,]\s*\\?'%?$`
)

// isPasted leaves out the usual way to bind a list: IN (?, ?, ?), joined in the program.
func (s *site) isPasted(v value) bool {
	isList := contains(strings.ToLower(v.expression), "?", "%s", "$%d", "marks", "holders", "vars", "repeat")
	if s.language&(cFamily|php) != 0 {
		isList, s.sink.isBare = matches(`(?i)^\W*(\w*_|q)?(marks|holders)\W*$`, v.expression), isBare(v.lead)
	}
	return (!isList || !strings.HasSuffix(v.lead, "(")) && !s.isHarmlessValue(v)
}

// isBare says whether SQL has no quote open at its end.
func isBare(sql string) bool {
	return strings.Count(sql, "'")%2 == 0 && !hasSuffix(strings.TrimRight(sql, "%"), "'", `"`)
}

// isPastedValue says whether a value stands where a bound parameter could, or is a PHP client's own, which may stand nowhere.
func (s *site) isPastedValue(v value) bool {
	lead := v.lead[max(len(v.lead)-nearBytes, 0):] // The usual endings spare it the expression.
	return (hasSuffix(lead, "=", "= ", "='", "= '") || matches(phpInput, v.expression) || matches(sqlValue, lead)) && s.isPasted(v)
}

func pastesValueIntoStatement(s *site) bool {
	t := s.templateAround()
	onThisLine := func(v value) bool { return s.start <= v.offset && v.offset < s.starts[s.line+1] && s.isPastedValue(v) }
	return slices.ContainsFunc(t.values, onThisLine) && (matches(sqlClause, t.text) || matches(sqlStatement, t.text)) && !isTagged(s, s.start)
}

// isTagged recognizes sql`...`, whose tag binds the values.
func isTagged(s *site, offset int) bool {
	start := s.Literals[s.literalAt(offset)].Start
	return s.language == script && start > 0 && s.Text[start] == '`' && (lex.IsWordByte(s.Text[start-1]) || s.Text[start-1] == '>')
}

func pastesValueIntoCondition(s *site) bool {
	arguments := s.arguments()
	if len(arguments) == 0 || !startsString(s.code(arguments[0])) {
		return false
	}
	return slices.ContainsFunc(s.templateIn(arguments[0]).values, s.isPastedValue)
}

func pastesNameIntoStatement(s *site) bool {
	arguments := s.arguments()
	return slices.ContainsFunc(arguments[:min(len(arguments), 2)], func(argument lex.Range) bool {
		t := s.templateIn(argument)
		if len(t.values) == 0 || !matches(sqlStatement, t.text) || isTagged(s, argument.Start) {
			return false
		}
		return !slices.ContainsFunc(t.values, s.isPastedValue) && slices.ContainsFunc(t.values, s.isPasted)
	})
}

func takesVariable(s *site) bool {
	arguments := s.arguments()
	return len(arguments) > 0 && !s.isConstant(arguments[0])
}

// callsWithVariable leaves out a member of that name among a C++ constructor's initializers, which its body follows.
func callsWithVariable(s *site) bool {
	return takesVariable(s) && !matches(`^\)(\s*,\s*\w+[({]([^(){};]|\([^()]*\))*[)}])*\s*\{`, s.Code[s.extent:min(s.extent+nearBytes, len(s.Code))])
}

func takesAnyVariable(s *site) bool {
	return !s.areConstant(s.arguments())
}

func takesVariableWithShell(s *site) bool {
	arguments := s.arguments()
	if len(arguments) < 2 || !strings.Contains(s.Code[s.end:s.extent], "shell") || !matches(`\bshell\s*[=:]\s*[Tt]rue\b`, s.Code[s.end:s.extent]) {
		return false
	}
	// Node joins the list of arguments into the command line.
	listsVariable := s.language == script && matches(`^\[(.*[,\s])?[\w.]+\s*[,\]]`, s.code(arguments[1]))
	return listsVariable || !s.isConstant(arguments[0]) && !strings.HasPrefix(s.code(arguments[0]), "[")
}

// takesBuiltString is for calls that are harmless often enough that a bare variable proves nothing.
func takesBuiltString(s *site) bool {
	arguments := s.arguments()
	if len(arguments) == 0 || s.language == ruby && len(arguments) > 1 && !matches(`^\w+: `, s.code(arguments[1])) {
		return false
	}
	return !hasPrefix(s.code(arguments[0]), "[", "{") && s.isUnsafe(s.templateIn(arguments[0]))
}

func opensBuiltString(s *site) bool {
	i := s.literalAt(s.start)
	return i < len(s.Literals) && s.Literals[i].Start == s.start && s.isUnsafe(s.templateIn(s.Literals[i].Range))
}

// givesShellVariable matches the arguments "sh", "-c", command.
func givesShellVariable(s *site) bool {
	if !hasPrefix(s.Code[s.end:], `",`, `',`) || !matches(`\b((ba|z|da)?sh|cmd|exe)["'],\s*(\[|\[\]string\{)?["']$`, s.Text[max(s.start-40, 0):s.start]) {
		return false
	}
	start := s.skipSpace(s.end + len(`",`))
	s.extent = s.operandEnd(start, ",\n")
	return !s.isConstant(lex.Range{Start: start, End: s.extent})
}

// assignsVariable judges what follows the = or : after the trigger.
func assignsVariable(s *site) bool {
	start := s.skipSpace(s.end + strings.IndexAny(s.after(), "=:") + 1)
	assigned := lex.Range{Start: start, End: s.operandEnd(start, ",;\n")}
	return !hasPrefix(s.code(assigned), "string") && !s.isConstant(assigned)
}
