package inventory

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// Command is a way to run tests. It is the repository's own text: read it before you run it.
type Command struct {
	Command string `json:"command"`
	// Source is "build" or "ci" for a command that a file states, and "convention" for one that a manifest implies.
	Source string `json:"source"`
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty"`
	// Runs is what a package script expands to.
	Runs string `json:"runs,omitempty"`
}

const commandStart = `(?:^|&& |; |\| )(?:\w+=(?:"[^"]*"|\S*) +)*(?:(?:uv|poetry|pipenv|pdm|hatch) run (?:--?\S+ )*|bundle exec |npx |bunx |(?:pnpm|yarn) (?:exec )?|xvfb-run |time |python3? -m |coverage run -m |\S*bin/|\./)*`

var (
	// testRunner matches a runner where a command may begin, so that "pip install pytest" is no match.
	testRunner = lazy.Regexp(commandStart + `(?:` +
		`(?:pytest|tox|nox|unittest|rspec|jest|vitest|mocha|gotestsum|ginkgo|ctest|phpunit|cypress run|cargo nextest|node --test)(?:\s|$)|` +
		`(?:go|cargo|cross|dotnet|swift|deno|mix|rails|playwright|flutter|dart|bazel|python3? manage\.py)(?: \+\S+)? test\b|` +
		`(?:npm|pnpm|yarn|bun|make|just|task|rake)(?: run)?(?: -\S+)* (?:[\w-]+[:_-])?(?:tests?|spec|e2e)\b|` +
		`rake$|` +
		`(?:mvnw?|gradlew?)\b.* (?:test|verify|check)(?:\s|$))`)
	// stepPrefix matches what stands before a command in a CI file or a recipe.
	stepPrefix = lazy.Regexp(`^\s*(?:- +)?(?:(?:run|script|command|cmd|bash): *|commands *= *|sh +|@)?`)
	testTarget = lazy.Regexp(`^((?:[\w-]+[_-])?(?:tests?|check|e2e)(?:[_-][\w-]+)?) *:(?:[^=]|$)`)
)

func isCI(file string) bool {
	switch path.Base(file) {
	case ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile", ".drone.yml":
		return true
	}
	return language.IsWorkflow(file) && strings.Count(file, "/") == 2 || path.Dir(file) == ".circleci" || path.Dir(file) == ".buildkite"
}

// taskRunner is the program that reads a file of named recipes, or "".
func taskRunner(file string) string {
	switch strings.ToLower(path.Base(file)) {
	case "makefile", "gnumakefile":
		return "make"
	case "justfile":
		return "just"
	}
	return ""
}

func isScript(file string) bool {
	return isCI(file) || taskRunner(file) != "" || path.Base(file) == "tox.ini" || path.Base(file) == "Taskfile.yml"
}

func commandsIn(file, text string, present map[string]bool) []Command {
	text = strings.TrimPrefix(text, "\ufeff")
	var commands []Command
	if path.Base(file) == "package.json" {
		commands = packageScripts(file, text, present)
	} else if isScript(file) {
		commands = statedCommands(file, text)
	}
	if implied := impliedCommand(file, text, present); implied != "" {
		commands = append(commands, Command{Command: implied, Source: "convention", Path: file})
	}
	return commands
}

func statedCommands(file, text string) []Command {
	source := "build"
	if isCI(file) {
		source = "ci"
	}
	var commands []Command
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		number, parts := i+1, []string{lines[i]}
		for ; strings.HasSuffix(lines[i], `\`) && i+1 < len(lines); i++ {
			parts[len(parts)-1] = strings.TrimRight(parts[len(parts)-1], `\ `)
			parts = append(parts, strings.TrimSpace(lines[i+1]))
		}
		line := strings.Join(parts, " ")
		if target := testTarget().FindStringSubmatch(line); target != nil && taskRunner(file) != "" {
			commands = append(commands, Command{Command: taskRunner(file) + " " + target[1], Source: source, Path: file, Line: number})
		} else if command := unquote(strings.TrimSpace(stepPrefix().ReplaceAllString(line, ""))); runsTests(command) {
			commands = append(commands, Command{Command: command, Source: source, Path: file, Line: number})
		}
	}
	return commands
}

func runsTests(command string) bool {
	return !strings.HasPrefix(command, "#") && !plaintext.Holds(command, "-DskipTests", "-Dmaven.test.skip", "-x test") && testRunner().MatchString(command)
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

func packageScripts(file, text string, present map[string]bool) []Command {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal([]byte(text), &manifest) != nil {
		return nil // The package manager could not run its scripts either.
	}
	manager := "npm"
	for _, lock := range [][2]string{{"yarn.lock", "yarn"}, {"pnpm-lock.yaml", "pnpm"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}} {
		if present[lock[0]] || present[path.Join(path.Dir(file), lock[0])] {
			manager = lock[1]
		}
	}
	var commands []Command
	for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
		runs := manifest.Scripts[name]
		if (name == "test" || strings.HasPrefix(name, "test:") || runsTests(runs)) && !strings.Contains(runs, "no test specified") {
			commands = append(commands, Command{Command: manager + " run " + name, Source: "build", Path: file, Runs: runs})
		}
	}
	return commands
}

func impliedCommand(file, text string, present map[string]bool) string {
	for _, implied := range cmp.Or(language.OfManifest(file), new(language.Language)).TestCommands {
		program, _, _ := strings.Cut(implied.Command, " ")
		canRun := !strings.HasPrefix(program, "./") || present[path.Join(path.Dir(file), program)]
		if canRun && (implied.Manifest == "" || implied.Manifest == path.Base(file)) && strings.Contains(text, implied.Mark) {
			return implied.Command
		}
	}
	return ""
}
