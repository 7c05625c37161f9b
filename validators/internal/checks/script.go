package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// scriptChecks are for TypeScript and JavaScript.
var scriptChecks = []check{
	{
		id: "js-async-callback", level: report.Warning,
		message: "This method does not wait for an async callback, and takes its promise for true. Use for...of, or Promise.all with map.",
		patterns: []pattern{
			{in: script, on: "forEach(|filter(|some(|every(|find(|findIndex(|sort(", when: takesAsyncCallback},
		},
	},
	{
		id: "js-async-executor", level: report.Warning, scope: outsideTests,
		message:  "An error thrown in an async executor is lost, and the promise never settles. Use the async function directly.",
		patterns: []pattern{{in: script, on: "new Promise", then: `(<[^()\n]*>)?\(\s*async\b[^{]*\{\s*([^t\s]|t[^r])`}},
	},
	{
		id: "js-constant-comparison", level: report.Warning,
		message: "This comparison always gives the same answer: NaN and new objects equal nothing. Use Number.isNaN, or compare the contents.",
		patterns: []pattern{
			{in: script, on: "== NaN|== Number.NaN|!= NaN"},
			{in: script, on: "=== []|!== []|=== {}|!== {}", then: `\s*[);&|?]|$`},
		},
	},
	{
		id: "js-typeof-typo", level: report.Warning,
		message:  "typeof never gives this value, so the comparison always gives the same answer.",
		patterns: []pattern{{in: script, on: "typeof ", when: comparesWithUnknownType}},
	},
	{
		id: "js-assignment-in-condition", level: report.Warning,
		message:  "This assigns a constant where a comparison was probably meant. Use ===.",
		patterns: []pattern{{in: script, on: "if (", when: assignsConstant}},
	},
	{
		id: "js-map-parseint", level: report.Warning,
		message:  "map passes the index too, which parseInt takes for the radix. Use Number, or wrap the call.",
		patterns: []pattern{{in: script, on: "map(parseInt)|map(Number.parseInt)"}},
	},
}

var reactChecks = []check{
	{
		id: "react-async-effect", level: report.Warning,
		message:  "React takes the promise of an async effect for its cleanup. Call an async function from inside the effect.",
		patterns: []pattern{{in: script, on: "useEffect(|useLayoutEffect(", when: takesAsyncCallback}},
	},
	{
		id: "react-conditional-hook", level: report.Warning,
		message:  "Hooks must run in the same order on every render. Move this one above the condition, loop or early return.",
		patterns: []pattern{{in: script, on: "useState|useEffect|useLayoutEffect|useMemo|useCallback|useRef|useReducer", then: `[(<]`, is: &conditionalHook}},
	},
	{
		id: "react-unstable-key", level: report.Warning,
		message:  "The key changes on every render, so the element is remounted and loses its state. Use the item's own id.",
		patterns: []pattern{{in: script, on: "key={", then: `[^}\n]*\b(Math\.random|Date\.now|randomUUID|uuid(v4)?|nanoid)\(\)`}},
	},
	{
		id: "react-handler-called", level: report.Warning,
		message:  "The setter runs during render, not on the event, and renders again without end. Pass a function.",
		patterns: []pattern{{in: script, on: "onClick={|onChange={|onPress={|onSubmit={|onClose={", then: `(set[A-Z]\w*|this\.setState)\(`, when: callsStateSetter}},
	},
	{
		id: "react-leaked-zero", level: report.Warning,
		message:  "An empty list renders as 0, which crashes React Native. Compare the length with 0.",
		patterns: []pattern{{in: script, on: "length &&", before: `\{\s*([\w.?]+ && )*[\w.?]+\.`, then: `\s*\(?\s*<\w`}},
	},
	{
		id: "react-state-mutation", level: report.Warning,
		message:  "Changing state in place does not render again. Call setState with a new value.",
		patterns: []pattern{{in: script, on: "this.state.", then: `[\w.]+( [-+]?= |\.(push|splice)\()`, when: isInComponent}},
	},
}

func takesAsyncCallback(s *site) bool {
	isCall := strings.HasSuffix(s.before(), ".") || strings.HasPrefix(s.Text[s.start:], "use")
	return isCall && hasPrefix(s.Code[s.skipSpace(s.end):], "async ", "async(")
}

func comparesWithUnknownType(s *site) bool {
	const comparison = `^[\w.?$\[\]]+ [!=]==? `
	text := s.Text[s.end:s.lineRange().End]
	return matches(comparison+`(["']|undefined\b|null\b)`, text) &&
		!matches(comparison+`["'](undefined|object|boolean|number|string|function|symbol|bigint|unknown)["']`, text)
}

func assignsConstant(s *site) bool {
	condition := s.Code[s.end:s.operandEnd(s.end, "")]
	return strings.Contains(condition, " = ") && matches(`^[\w.]+ = (true|false|null|undefined|\d+|["']~*["'])$`, condition)
}

var (
	function        = &node{Any: []node{{Kind: "function_declaration"}, {Kind: "function_expression"}, {Kind: "arrow_function"}, {Kind: "method_definition"}}}
	conditionalHook = node{Kind: "call_expression", Regex: `^(React\.)?use[A-Z]`, Inside: &node{Until: function, Any: []node{
		{Kind: "if_statement"}, {Kind: "for_statement"}, {Kind: "for_in_statement"}, {Kind: "while_statement"},
		{Follows: &node{Kind: "if_statement", Has: &node{Kind: "return_statement", Until: function}}, Not: function},
	}}}
)

// callsStateSetter tells a state setter from a function that makes a handler, such as setField("name").
func callsStateSetter(s *site) bool {
	setter := s.Code[s.end : s.extent-1]
	near := s.Code[max(s.start-farBytes, 0):s.start]
	return setter == "this.setState" || strings.Contains(near, setter+"] =") || !strings.Contains(near, setter+" =") && !hasPrefix(s.Code[s.extent:], `"`, "'")
}

func isInComponent(s *site) bool {
	class := s.parent("class ", "export class ", "export default class ")
	return s.parent("constructor(") == "" && (strings.Contains(class, "Component") || class == "" && hasSuffix(s.file.Path, ".jsx", ".tsx"))
}
