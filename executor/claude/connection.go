package claude

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const maxSettingsBytes = 4 << 20

// connection is the settings that sign in to a provider or a proxy, and that name a provider's models.
type connection struct {
	KeyHelper      string            `json:"apiKeyHelper,omitempty"`
	AWSRefresh     string            `json:"awsAuthRefresh,omitempty"`
	AWSExport      string            `json:"awsCredentialExport,omitempty"`
	GoogleRefresh  string            `json:"gcpAuthRefresh,omitempty"`
	ProxyHelper    string            `json:"proxyAuthHelper,omitempty"`
	ModelOverrides map[string]string `json:"modelOverrides,omitempty"`
}

// readConnection keeps the part of the user's settings.json that says where prompts go.
// Without it, a user of a company gateway would have their code sent to Anthropic.
func (e *Executor) readConnection() error {
	dir, err := e.env.SettingsDir("CLAUDE_CONFIG_DIR", ".claude")
	if err != nil {
		return err
	}
	var settings struct {
		connection
		Env map[string]json.RawMessage
	}
	path := filepath.Join(dir, "settings.json")
	data, err := plaintext.ReadFile(path, maxSettingsBytes)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Errorf("cannot tell which provider Claude Code uses: %w; fix %s", err, path)
	}
	for name, value := range settings.Env {
		text := string(value) // A number or a boolean counts as it is written.
		if _ = json.Unmarshal(value, &text); isConnectionVariable(name) {
			e.env = append(e.env, name+"="+text)
		}
	}
	kept, err := json.Marshal(settings.connection)
	e.settings = string(kept)
	return err
}

func isConnectionVariable(name string) bool {
	return plaintext.StartsWith(strings.ToUpper(name),
		"ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_DISABLE_",
		"AWS_", "AZURE_", "CLOUD_ML_", "GOOGLE_", "VERTEX_", "DISABLE_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS",
	)
}

// choosesModel says whether an entry of the environment decides which model answers.
func choosesModel(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "CLAUDE_CODE_USE_") ||
		strings.HasPrefix(name, "ANTHROPIC_") && (strings.HasSuffix(name, "_MODEL") || strings.HasSuffix(name, "_BASE_URL"))
}
