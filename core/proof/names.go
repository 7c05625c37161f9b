package proof

import (
	"regexp"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// named returns the cases of one test, with its subtests or parameters. Each runner has its own way to put a file or a suite
// before a name, so only the ends are compared, and the closest fit wins: "adds" means "also adds" only if nothing else.
func named(cases []testreport.Case, test string) []testreport.Case {
	const separator = `[ _:>›.#]+`
	test = regexp.MustCompile(`^\S+\.(py|[cm]?[jt]sx?)(::| > )|\(\)$`).ReplaceAllString(test, "")
	// The title of a table of tests has placeholders, and Go writes a space as an underscore.
	pattern := regexp.MustCompile(`%[a-zO#$]|\$\{.*?\}|\$[\w.#]+|[ :>›.#]+|.`).ReplaceAllStringFunc(test, func(part string) string {
		switch {
		case len(part) > 1 && (part[0] == '%' || part[0] == '$'):
			return ".*"
		case strings.ContainsAny(part, " :>›.#"):
			return separator
		}
		return regexp.QuoteMeta(part)
	}) + `([/[].*|\(\))?$`
	afterSuite, afterWord := regexp.MustCompile(`(::|[>›] )`+pattern), regexp.MustCompile(`[ :.#]`+pattern)
	for _, fits := range []func(testreport.Case) bool{
		func(c testreport.Case) bool { return afterSuite.MatchString(c.Class + "::" + c.Name) },
		func(c testreport.Case) bool { return afterWord.MatchString(" " + c.Class + "::" + c.Name) },
		func(c testreport.Case) bool {
			bare, _, _ := strings.Cut(c.Name, "[")
			return strings.HasSuffix(words(test), words(bare))
		},
	} {
		if own := lists.Where(cases, func(c testreport.Case) bool { return !c.Whole && fits(c) }); len(own) > 0 {
			return own
		}
	}
	return nil
}

// words has a space before each part of a name.
func words(name string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.TrimSuffix(name, "()"), func(r rune) bool { return strings.ContainsRune(" :>›.#", r) }), " ")
}

func fullName(c testreport.Case) string { return strings.TrimSpace(c.Class + " " + c.Name) }
