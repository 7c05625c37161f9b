package config

import (
	"os"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// tokenVariables hold the forges' tokens and the team server's.
var tokenVariables = []string{"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "QA_ORCHESTRATOR_TOKEN"}

// MaskTokens has them masked wherever they stand, and returns those that are long enough to be told from other text.
func MaskTokens() (tokens []string) {
	const shortest = 8
	for _, name := range tokenVariables {
		if token := strings.TrimSpace(os.Getenv(name)); len(token) >= shortest {
			secret.Own(token)
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// WithdrawTokens also takes them out of this process's environment, under any name, so that no program that it starts inherits one.
// A model's key stays, as GitHub's token is also one.
func WithdrawTokens() {
	tokens := MaskTokens()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		holdsOne := slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(value, token) })
		if slices.Contains(tokenVariables, name) || holdsOne && !strings.HasSuffix(name, "_API_KEY") {
			_ = os.Unsetenv(name) // Only a malformed name is refused.
		}
	}
}
