package syntax

import "github.com/qa-orch/qa-orch/evidence/base/memo"

// ParseOnce is Parse with its result kept for later runs. That holds names from the text, whose secrets must be masked.
func ParseOnce(path, text string, options Options) Outline {
	return memo.Keep(memo.Of("outline", path, text, memo.Input(options)).Within(text), func() Outline { return Parse(path, text, options) })
}
