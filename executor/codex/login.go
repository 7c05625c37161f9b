package codex

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/executor"
)

const loginAdvice = "run 'codex login', or set CODEX_API_KEY"

// Codex renews a ChatGPT login shortly before its token expires or, if that is not known, by its age.
const (
	renewalWindow = 10 * time.Minute
	renewalAge    = 8 * 24 * time.Hour
)

// login is the path of the user's auth.json.
type login string

func (l login) exists() bool { return exists(string(l)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// shareWith links the login into a private home. A copy would not do: Codex writes renewed
// tokens through the link, and the old ones stop working.
func (l login) shareWith(home string) error {
	link := filepath.Join(home, "auth.json")
	if !l.exists() || os.Symlink(string(l), link) == nil {
		return nil
	}
	return os.Link(string(l), link) // Windows lets few users make symbolic links.
}

func (l login) isDueForRenewal() bool {
	var auth struct {
		Tokens *struct {
			Access string `json:"access_token"`
		}
		Renewed time.Time `json:"last_refresh"`
	}
	data, _ := os.ReadFile(string(l)) // Codex reports a login that cannot be read.
	if json.Unmarshal(data, &auth) != nil || auth.Tokens == nil {
		return false
	}
	var claims struct{ Exp int64 }
	if parts := strings.Split(auth.Tokens.Access, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		if json.Unmarshal(payload, &claims) == nil && claims.Exp != 0 {
			return time.Until(time.Unix(claims.Exp, 0)) < renewalWindow
		}
	}
	return time.Since(auth.Renewed) > renewalAge
}

// checkLogin explains the one login that cannot be shared: Codex files a keyring entry under its home's path.
func (e *Executor) checkLogin() error {
	inKeyring := e.connection.LoginStore == "keyring" || (e.connection.LoginStore == "auto" && !e.login.exists())
	if inKeyring && e.env.Get("CODEX_API_KEY") == "" {
		return executor.Unavailable.Errorf(`a Codex login in the keyring cannot be used from a private home; `+
			`set cli_auth_credentials_store = "file" in Codex's config.toml and %s`, loginAdvice)
	}
	return nil
}

func (e *Executor) lacksLogin() bool {
	return e.connection.usesLogin() && !e.login.exists() && e.env.Get("CODEX_API_KEY") == ""
}

// shareCloudLogins lets a provider other than OpenAI find its credentials from a private home:
// in the clouds' own folders, and in the .env of Codex's.
func (e *Executor) shareCloudLogins(codexHome string) {
	if e.connection.usesLogin() {
		return
	}
	aws, _ := e.env.SettingsDir("", ".aws") // The home is known, as Codex's is.
	e.shared = map[string]string{".aws": aws, ".env": filepath.Join(codexHome, ".env")}
	for variable, path := range map[string]string{
		"AWS_CONFIG_FILE": ".aws/config", "AWS_SHARED_CREDENTIALS_FILE": ".aws/credentials",
		"AZURE_CONFIG_DIR": ".azure", "CLOUDSDK_CONFIG": ".config/gcloud",
	} {
		if path = filepath.Join(filepath.Dir(aws), path); e.env.Get(variable) == "" && exists(path) {
			e.env = append(e.env, variable+"="+path)
		}
	}
}
