package routing

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// Advice recommends routes, the best first.
type Advice struct {
	Bundles []string `json:"recommended_bundles"`
	// Profiles can review the change alone, or join a bundle.
	Profiles []string `json:"recommended_profiles"`
	Reason   string   `json:"route_reason"`
	// Narrow is set only in stored reviews of format 1, where it put the first profile first.
	Narrow bool `json:"narrow,omitempty"`
}

// First is the route that the advice puts first.
func (a Advice) First() Route {
	if a.Narrow {
		return Route{Profile: a.Profiles[0]}
	}
	if len(a.Bundles) > 0 && !slices.Contains(a.Profiles, General) {
		return Route{Bundle: a.Bundles[0]}
	}
	return Route{Profile: General}
}

// Specialists lists the profiles whose checklists apply to the paths.
func Specialists(paths []string) (profiles []string) {
	for _, name := range paths {
		kind := stackOf(name)
		if kind == prose {
			continue
		}
		profiles = append(profiles, kind.profile, security)
		if kind == reactTS {
			profiles = append(profiles, typescript)
		}
		if language.IsTest(name) {
			profiles = append(profiles, testAnalyzer)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(profiles))), func(p string) bool { return p == General })
}

// Advise recommends routes for a task. Files are the changed paths, if there are any,
// and installed names the installed profiles that match them.
func Advise(task string, files []evidence.File, installed []string) Advice {
	advice := Advice{Bundles: BundlesByTask()[task], Profiles: []string{}, Reason: "The task type is " + task + "."}
	s := survey(files)
	if s.total == 0 {
		return advice
	}
	if !slices.Contains(advice.Bundles, "requirements") {
		advice = s.refine(task, advice.Bundles)
	}
	if len(installed) > 0 {
		advice.Profiles = append(advice.Profiles, installed...)
		advice.Reason += " Installed profiles match its paths: " + strings.Join(installed, ", ") + "."
	}
	return advice
}

// stack is a kind of code, with the routes that know it best.
type stack struct{ name, bundle, profile string }

var (
	general    = stack{"general code", "ordinary_mr", code}
	prose      = stack{"documentation", "ordinary_mr", code}
	pythonCode = stack{"Python", "python_backend", python}
	rubyCode   = stack{"Ruby", "ruby_backend", ruby}
	plainTS    = stack{"TypeScript", "ordinary_mr", typescript}
	reactTS    = stack{"React in TypeScript", "widget", react}
	reactJS    = stack{"React in JavaScript", "widget_js", react}
	mobileCode = stack{"mobile code", "mobile", mobile}
	webTests   = stack{"TypeScript or JavaScript tests", "autotest", typescript}
)

// shape is how a change's lines are spread.
type shape struct {
	lines     map[stack]int // Without documentation, unless there is nothing else.
	total     int
	sensitive int // Lines in paths that speak of security.
}

func survey(files []evidence.File) shape {
	s := shape{lines: map[stack]int{}}
	for _, file := range files {
		if !file.Reviewable() {
			continue
		}
		lines, kind, words := max(1, file.Additions+file.Deletions), stackOf(file.Path), wordsOf(file.Path)
		s.lines[kind] += lines
		if kind != prose && !language.IsTest(file.Path) && hasAny(words, securityWords) {
			s.sensitive += lines
		}
	}
	s.simplify()
	return s
}

// simplify counts supporting files with the code that they support.
func (s *shape) simplify() {
	fold := func(from stack, into ...stack) {
		if i := slices.IndexFunc(into, func(k stack) bool { return s.lines[k] > 0 }); i >= 0 {
			s.lines[into[i]] += s.lines[from]
			delete(s.lines, from)
		}
	}
	fold(webTests, mobileCode, reactTS, reactJS, plainTS, general)
	fold(plainTS, mobileCode, reactTS)
	if len(s.lines) > 1 {
		delete(s.lines, prose)
	}
	for _, lines := range s.lines {
		s.total += lines
	}
}

func (s shape) refine(task string, suggested []string) Advice {
	stacks := slices.SortedFunc(maps.Keys(s.lines), func(a, b stack) int {
		return cmp.Or(cmp.Compare(s.lines[b], s.lines[a]), cmp.Compare(a.name, b.name))
	})
	main := stacks[0]
	advice := Advice{Profiles: []string{}}
	if s.sensitive*3 >= s.total {
		advice.Bundles = append(advice.Bundles, "security")
	}
	if s.lines[main]*3 >= s.total*2 {
		advice.Reason = "The change is mostly " + main.name
	} else {
		advice.Reason = fmt.Sprintf("The change mixes %s and %s", main.name, stacks[1].name)
		advice.Bundles = append(advice.Bundles, general.bundle)
	}
	for _, kind := range stacks {
		advice.Bundles = append(advice.Bundles, kind.bundle)
	}
	if s.sensitive > 0 {
		advice.Bundles = append(advice.Bundles, "security")
	}
	advice.Bundles = merge(advice.Bundles, suggested, task != "ordinary_review")
	advice.Reason += ", with " + terminal.Count(s.total, "changed line") + "."
	if task == "ordinary_review" {
		advice.Profiles = []string{General}
	}
	return advice
}

// merge joins two rankings without repeats. Where the task leads, its bundles come first, in the paths' order.
func merge(byPaths, byTask []string, taskLeads bool) []string {
	var leading, merged []string
	if taskLeads {
		leading = slices.DeleteFunc(slices.Concat(byPaths, byTask), func(b string) bool { return !slices.Contains(byTask, b) })
	}
	for _, bundle := range slices.Concat(leading, byPaths, byTask) {
		if !slices.Contains(merged, bundle) {
			merged = append(merged, bundle)
		}
	}
	return merged
}

func stackOf(name string) stack {
	lang, extension, folders := language.Of(name), path.Ext(name), "/"+path.Dir(name)+"/"
	isWeb := lang == "typescript" || lang == "javascript"
	switch {
	case slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, extension):
		return prose
	case lang == "python":
		return pythonCode
	case lang == "ruby":
		return rubyCode
	case lang == "swift", strings.Contains(folders, "/android/"), strings.Contains(folders, "/ios/"),
		isWeb && hasAny(strings.Split(path.Base(name), ".")[1:], " native ios android "):
		return mobileCode
	case isWeb && language.IsTest(name):
		return webTests
	case extension == ".tsx":
		return reactTS
	case extension == ".jsx":
		return reactJS
	case lang == "typescript":
		return plainTS
	default:
		return general
	}
}

const securityWords = " acl auth authentication authn authorization authz credential credentials crypto csrf jwt login " +
	"oauth oidc password passwords permission permissions rbac saml sanitize secret secrets security sso tls "

// wordsOf splits a path at punctuation and at the capitals of camelCase.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if !unicode.IsLetter(r) || (unicode.IsUpper(r) && unicode.IsLower(previous)) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(list, " "+word+" ") })
}
