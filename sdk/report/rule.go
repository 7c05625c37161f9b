package report

// Rule is a team's standing advice to reviewers. With a Pattern or a Match, it also gives signals.
type Rule struct {
	ID        string   `json:"rule_id"`
	Kind      RuleKind `json:"kind" enum:"raise,guard" schema:"optional"`
	Paths     []string `json:"paths" doc:"Globs, as in .gitignore." schema:"optional"`
	Condition string   `json:"condition" schema:"optional"`
	Text      string   `json:"text"`
	Rationale string   `json:"rationale" schema:"optional"`
	Pattern   string   `json:"pattern,omitempty" doc:"RE2, run on added lines."`
	Level     Level    `json:"level,omitempty" enum:"error,warning,note"`

	Language []string `json:"language,omitempty" schema:"unlisted"`
	Match    *Match   `json:"match,omitempty" schema:"unlisted"`
	// Fix is the code to put in place of a match, and may use its variables. An empty one deletes the match.
	Fix      *string   `json:"fix,omitempty" schema:"unlisted"`
	Examples *Examples `json:"examples,omitempty" schema:"unlisted"`
}

// RuleKind says whether a rule names a concern or a known false alarm.
type RuleKind string

// The kinds of rule.
const (
	Raise RuleKind = "raise"
	Guard RuleKind = "guard"
)

// Match describes a node of a syntax tree. All that it gives must hold. docs/reference/rules.md explains each key.
type Match struct {
	// Pattern is code, in which $NAME stands for a node and $$$NAME for any number of them.
	Pattern string `json:"pattern,omitempty"`
	// Selector is the kind of the node in Pattern that is meant, where that is not all of it.
	Selector string `json:"selector,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Regex    string `json:"regex,omitempty"`

	Inside   *Match  `json:"inside,omitempty"`
	Has      *Match  `json:"has,omitempty"`
	Follows  *Match  `json:"follows,omitempty"`
	Precedes *Match  `json:"precedes,omitempty"`
	All      []Match `json:"all,omitempty"`
	Any      []Match `json:"any,omitempty"`
	Not      *Match  `json:"not,omitempty"`
	// Constraints must hold for the variables that they name.
	Constraints map[string]Match `json:"constraints,omitempty"`

	// Field, StopBy and Until narrow the search of an Inside, Has, Follows or Precedes.
	Field  string `json:"field,omitempty"`
	StopBy string `json:"stopBy,omitempty" enum:"end,neighbor"`
	Until  *Match `json:"until,omitempty"`
}

// Examples are the pieces of code that `qa-orch rules test` tries a rule on.
type Examples struct {
	Fires []string `json:"fires,omitempty"`
	Quiet []string `json:"quiet,omitempty"`
	// Fixed is what the fix makes of each of Fires.
	Fixed []string `json:"fixed,omitempty"`
}
