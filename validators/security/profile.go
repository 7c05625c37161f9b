// Package security is the security_reviewer profile, which traces an attacker's input.
package security

import (
	_ "embed" // for the checklist
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/details"
)

//go:embed checklist.md
var checklist string

// Profile returns the Security Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:            "security_reviewer",
			Version:       "1.0.0",
			DisplayName:   "Security Reviewer",
			Focus:         "Access control, untrusted input and secrets",
			Checklist:     checklist,
			DetailsSchema: fields.Schema(),
		},
		Validate: fields.Validate,
	}
}

var fields = details.Fields{
	{Name: "cwe", Holds: "the id of the weakness, such as CWE-89", Valid: namesWeakness},
	{Name: "entry_point", Holds: "where the attacker's input or access begins"},
}

// namesWeakness accepts an id however it is spelled: "CWE-89", "cwe 89", "89" or "CWE-89: SQL Injection".
func namesWeakness(cwe string) bool {
	id := strings.TrimLeft(strings.TrimPrefix(strings.ToUpper(cwe), "CWE"), "-_: ")
	digits := strings.TrimSuffix(id, strings.TrimLeft(id, "0123456789"))
	number, err := strconv.Atoi(digits)
	return err == nil && number > 0
}
