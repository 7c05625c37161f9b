package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const maxSettingsBytes = 4 << 20

// connection is the part of the user's config.toml that says where prompts go. Without it,
// a user of a company gateway would have their code sent to OpenAI.
type connection struct {
	Provider    string `toml:"model_provider,omitempty"`
	BaseURL     string `toml:"openai_base_url,omitempty"`
	ChatGPTURL  string `toml:"chatgpt_base_url,omitempty"`
	LoginMethod string `toml:"forced_login_method,omitempty"`
	LoginStore  string `toml:"cli_auth_credentials_store,omitempty"`
	// Providers holds Codex's own tables, which pass through whatever their keys.
	Providers map[string]map[string]any `toml:"model_providers,omitempty"`
}

func readConnection(path string) (connection, error) {
	var c connection
	data, err := plaintext.ReadFile(path, maxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil {
		err = toml.Unmarshal(data, &c)
	}
	if err != nil {
		return c, fault.Errorf("cannot tell which provider Codex uses: %w; fix %s", err, path)
	}
	return c, nil
}

// narrow keeps only the provider in use. It moves that one's token and headers to the
// environment variables that it returns, so that no credential is written to a job's home.
// Codex takes Bedrock's headers in no such form.
func (c *connection) narrow() (env []string) {
	provider := c.Providers[c.Provider]
	if provider == nil {
		c.Providers = nil
		return nil
	}
	c.Providers = map[string]map[string]any{c.Provider: provider}
	variable := func(value any) string {
		name := fmt.Sprintf("QA_ORCH_PROVIDER_TOKEN_%d", len(env))
		env = append(env, fmt.Sprintf("%s=%v", name, value))
		return name
	}
	if token, found := provider["experimental_bearer_token"]; found && provider["env_key"] == nil {
		provider["env_key"] = variable(token)
	}
	if headers, found := provider["http_headers"].(map[string]any); found && !strings.HasPrefix(c.Provider, "amazon-bedrock") {
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			headers[name] = variable(headers[name])
		}
		fromEnv, _ := provider["env_http_headers"].(map[string]any)
		maps.Copy(headers, fromEnv)
		provider["env_http_headers"] = headers
		delete(provider, "http_headers")
	}
	delete(provider, "experimental_bearer_token")
	return env
}

// usesLogin says whether the provider takes the login of 'codex login'.
func (c *connection) usesLogin() bool {
	return c.Provider == "" || c.Provider == "openai" || c.Providers[c.Provider]["requires_openai_auth"] == true
}
