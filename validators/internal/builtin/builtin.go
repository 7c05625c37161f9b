// Package builtin lists the built-in profiles, once for the host and the module.
package builtin

import (
	"embed"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/validators/internal/checks"
)

//go:embed checklists
var checklists embed.FS

// Profiles returns them in the order of the catalog.
func Profiles() sdk.Module {
	return sdk.Module{
		profile("code_explorer", "Evidence Investigator", "Call paths and dependencies of the changed code",
			noFindings, validatedBy(requireEvidenceMap)),
		profile("pr_test_analyzer", "Test Analyzer", "Missing tests and weak assertions",
			noFindings, validatedBy(requireEvidenceForGaps)),
		// This profile sees every file, so one pass here serves the checks of all.
		profile("code_reviewer", "Code Reviewer", "Logic errors and broken contracts",
			func(p *sdk.Profile) { p.CheckFile = checks.Check }),
		profile("security_reviewer", "Security Reviewer", "Access control, untrusted input and secrets",
			details(detail{"cwe", "the id of the weakness, such as CWE-89", namesWeakness},
				detail{"entry_point", "where the attacker's input or access begins", nil})),
		profile("silent_failure_hunter", "Silent Failure Hunter", "Swallowed errors and misleading fallbacks",
			details(detail{"hidden_failure", "the failure that nobody gets to see", nil})),
		profile("typescript_reviewer", "TypeScript Reviewer", "Unsound types, promises and JavaScript's run-time traps",
			stack("TypeScript or JavaScript", language.Globs("typescript"), language.Globs("javascript")+" *.vue *.svelte *.astro tsconfig*.json package.json")),
		profile("react_reviewer", "React Reviewer", "Hooks, state, effects and rendering",
			stack("React", "*.jsx *.tsx", "*.js *.ts *.mjs *.mts *.mdx *.css *.scss")),
		profile("ruby_reviewer", "Ruby Reviewer", "Ruby and Rails: nil, queries, transactions and jobs",
			stack("Ruby", language.Globs("ruby")+" Gemfile Rakefile", "*.haml *.slim structure.sql")),
		profile("python_reviewer", "Python Reviewer", "Python: shared state, exceptions, asyncio and ORMs",
			stack("Python", language.Globs("python"), "*.pyx *.ipynb pyproject.toml setup.cfg requirements*.txt")),
		profile("mobile_reviewer", "Mobile Reviewer", "React Native and the native life cycle on Android and iOS",
			stack("React Native, Android or iOS",
				"*.swift *.kt *.m *.mm *.dart AndroidManifest.xml Info.plist Podfile *.android.* *.ios.* *.native.*",
				"*.js *.jsx *.ts *.tsx *.java *.h *.xml *.gradle *.kts *.pro *.plist *.entitlements *.pbxproj *.storyboard *.xib *.podspec app.json")),
		profile("omission_auditor", "Omission Auditor", "What the earlier reports missed", validatedBy(refuseRepeats)),
	}
}

// A trait is what sets a profile apart, beyond its checklist.
type trait func(*sdk.Profile)

func profile(id, name, focus string, traits ...trait) sdk.Profile {
	checklist, _ := checklists.ReadFile("checklists/" + id + ".md") // A test requires each one.
	p := sdk.Profile{Description: sdk.Description{ID: id, Version: "1.0.0", DisplayName: name, Focus: focus, Checklist: string(checklist)}}
	for _, give := range traits {
		give(&p)
	}
	return p
}

func noFindings(p *sdk.Profile) { p.MayReportFindings = new(false) }

func validatedBy(validate func(sdk.Submission) []sdk.Diagnostic) trait {
	return func(p *sdk.Profile) { p.Validate = validate }
}
