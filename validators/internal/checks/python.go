package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	mutableValue = `\[|\{|(list|dict|set|defaultdict|deque)\(`
	freshValue   = `[\w.]*\b(now|utcnow|today|time\.time|uuid[14])\([\w.]*\)`
)

var pythonChecks = []check{
	{
		id: "python-mutable-default", level: report.Warning, scope: outsideTests,
		message:  "This default is made once and shared by every call. Default to None and make the value inside.",
		patterns: []pattern{{in: python, on: "def ", when: hasMutableDefault}},
	},
	{
		id: "python-stale-default", level: report.Warning,
		message: "This default is computed once, at import. Pass the function itself, or call it inside.",
		patterns: []pattern{
			{in: python, on: "def ", when: hasStaleDefault},
			{in: python, on: "default=", before: `(Field|Column|field|mapped_column)\(.*`, then: freshValue, unless: `\bfunc\.`},
		},
	},
	{
		id: "python-is-literal", level: report.Warning,
		message:  "`is` compares identity, and equal values need not be the same object. Use ==.",
		patterns: []pattern{{in: python, on: "is ", when: comparesWithLiteral}},
	},
	{
		id: "python-blocking-in-async", level: report.Warning, scope: outsideTests,
		message: "This call blocks the event loop and every task on it. Await an asynchronous one, or use asyncio.to_thread.",
		patterns: []pattern{{
			in: python, on: "time.sleep(|requests.get(|requests.post(|requests.put(|requests.patch(|requests.delete(|requests.request(|urlopen(",
			before: `^|[^.]|request\.`, unless: `\b(lambda|await)\b`, when: isInCoroutine,
		}},
	},
	{
		id: "python-missing-await", level: report.Warning,
		message:  "The coroutine is made and never run, so nothing waits. Await it.",
		patterns: []pattern{{in: python, on: "asyncio.sleep(", before: `^\s*`, is: &node{Kind: "expression_statement", Has: &node{Pattern: "asyncio.sleep($$$)", StopBy: "neighbor"}}}},
	},
	{
		id: "python-except-or", level: report.Warning,
		message:  "`except A or B` catches only A. Write except (A, B).",
		patterns: []pattern{{in: python, on: "except ", then: `\(?[\w.]+ (or|and) [\w.]+`}},
	},
	{
		id: "python-shared-rows", level: report.Warning,
		message:  "Multiplying repeats one inner object, so a change to one row shows in all. Use a comprehension.",
		patterns: []pattern{{in: python, on: "= [[|= [{}", then: `([^\[\]\n]*\] *\* *\w+|\])?\] *\* *\w`}},
	},
	{
		id: "python-debug-server", level: report.Warning, scope: outsideTests,
		message:  "The debug server lets whoever reaches it run code. Take the setting from the environment.",
		patterns: []pattern{{in: python, on: "app.run(", argument: `^debug\s*=\s*True`}},
	},
}

func hasMutableDefault(s *site) bool { return hasDefault(s, mutableValue) }
func hasStaleDefault(s *site) bool   { return hasDefault(s, freshValue) }

// hasDefault moves the site to the parameter whose default matches, so that an edit elsewhere in the signature is no signal.
func hasDefault(s *site, value string) bool {
	call := *s
	call.end += lex.WordLength(s.after())
	parameters := call.arguments()
	i := slices.IndexFunc(parameters, func(parameter lex.Range) bool {
		equals := s.operandEnd(parameter.Start, "=,")
		return equals < parameter.End && matches(`^=\s*(`+value+`)`, s.Code[equals:parameter.End]) &&
			!matches(`\b(Sequence|Mapping|Iterable|Collection|Annotated)\b`, s.Code[parameter.Start:equals])
	})
	if i >= 0 {
		s.line, s.extent = s.lineAt(parameters[i].Start), parameters[i].End
	}
	return i >= 0
}

func comparesWithLiteral(s *site) bool {
	operand := strings.TrimPrefix(s.after(), "not ")
	return hasPrefix(operand, `"`, "'", "[]", "{}") || operand != "" && '0' <= operand[0] && operand[0] <= '9'
}

func isInCoroutine(s *site) bool { return strings.HasPrefix(s.parent("def ", "async def "), "async ") }
