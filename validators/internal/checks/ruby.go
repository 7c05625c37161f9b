package checks

import "github.com/qa-orch/qa-orch/sdk/report"

var rubyChecks = []check{
	{
		id: "ruby-mass-assignment", level: report.Warning, scope: outsideTests,
		message: "Every parameter is let through, so a client can set any attribute. List the ones to permit.",
		patterns: []pattern{
			{in: ruby, on: "permit!", before: `\bparams\b.*\.`, unless: `\.slice\(`},
			{in: ruby, on: "to_unsafe_h|to_unsafe_hash", before: `\.(new|create!?|update!?|assign_attributes)[( ]params\b.*\.`},
		},
	},
	{
		id: "ruby-line-anchors", level: report.Warning, scope: outsideTests,
		message:  `^ and $ match at every line, so a value with a line break gets past this validation. Use \A and \z.`,
		patterns: []pattern{{in: ruby, on: "with:|with =>", before: `\b(validates\w*|format)\b.*`, thenText: ` *(/|%r\{)(\^|[^\n]*[^\\]\$[/}])`}},
	},
	{
		id: "ruby-shared-default", level: report.Warning,
		message: "Every key or element gets this same object. Pass a block that makes a new one.",
		patterns: []pattern{
			{in: ruby, on: "Hash.new(", then: `(\[\]|\{\}|(Array|Hash|Set)\.new)\)`},
			{in: ruby, on: "Array.new(", then: `[\w.]+, *(\[\]|\{\}|(Array|Hash|Set)\.new(\([^()]*\))?)\)`},
		},
	},
	{
		id: "ruby-open-input", level: report.Warning, scope: outsideTests,
		message:  "A client chooses the file, address or command that is opened. Map the parameter to a fixed set of targets.",
		patterns: []pattern{{in: ruby, on: "open|send_file|File.read|IO.read", then: `[( ]("[^"\n]*#\{)?params\[:`}},
	},
}
