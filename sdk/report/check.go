package report

// File is a changed file as a module sees it.
type File struct {
	Path     string `json:"path"`
	OldPath  string `json:"old_path,omitempty"`
	Status   Status `json:"status"`
	Language string `json:"language,omitempty"`
	Test     bool   `json:"test,omitempty"`
	// HeadText is the whole new file. Only a profile that wants source gets it.
	HeadText string `json:"head_text,omitempty"`
	Hunks    []Hunk `json:"hunks,omitzero"`
}

// Hunk is one run of changed lines with its context.
type Hunk struct {
	OldStart int `json:"old_start"`
	NewStart int `json:"new_start"`
	// Text is the hunk's body: each line starts with "+", "-" or a space.
	Text string `json:"text"`
}

// Status says what a change did to a path.
type Status string

// The statuses of a changed path.
const (
	Added       Status = "added"
	Modified    Status = "modified"
	Deleted     Status = "deleted"
	Renamed     Status = "renamed"
	TypeChanged Status = "type_changed"
)

// Signal is a lead from a rule check or a linter. It is never a finding by itself.
type Signal struct {
	RuleID  string `json:"rule_id"`
	Level   Level  `json:"level,omitempty" enum:"error,warning,note"`
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Side    Side   `json:"side,omitempty" enum:"head,base"`
	Message string `json:"message"`
	// Column, EndLine and EndColumn narrow or widen Line. Columns count characters from 1, and EndColumn is the one after the last.
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	Fix       []Edit `json:"fix,omitempty"`
}

// Level is how serious a signal or a diagnostic is. Empty means Warning.
type Level string

// The levels, most serious first.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "note"
)

// Rank orders levels from 1 for Notice to 3 for Error.
func (l Level) Rank() int {
	switch l {
	case Error:
		return 3
	case Notice:
		return 1
	default:
		return 2
	}
}
