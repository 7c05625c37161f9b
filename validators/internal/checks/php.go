package checks

import "github.com/qa-orch/qa-orch/sdk/report"

const (
	// phpCall stands before a call of a function, and not before a method or a declaration of that name.
	phpCall = `(^|[^\w$>: ]|=>|[^\w ] |\b(return|echo|print|else|and|or|php) )\s*`
	// phpInput is what a client sends.
	phpInput = `\$_(GET|POST|REQUEST|COOKIE)\b`
)

var phpChecks = []check{
	{
		id: "php-open-input", level: report.Warning, scope: outsideTests,
		message: "A client chooses the file or address that is read or run. Map the parameter to a fixed set of targets.",
		patterns: []pattern{{
			in: php, on: "include|include_once|require|require_once|readfile|file_get_contents|fopen|unlink", before: phpCall,
			thenText: `[ (]([^;,\n\[]|\[[^\]\n]*\])*` + phpInput, unless: `(basename|realpath|intval)\([^;)]*` + phpInput,
		}},
	},
	{
		id: "php-extract-input", level: report.Warning, scope: outsideTests,
		message:  "A client can set any variable here. Read the parameters that you need by name.",
		patterns: []pattern{{in: php, on: "extract(", before: phpCall, then: `\s*` + phpInput}},
	},
}
