// Package config reads what users configure: the environment, the model policy,
// a repository's .qa-orch.yaml and rulesets.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Settings says where qa-orch keeps its data and how long sessions live.
type Settings struct {
	// DataDir holds the store, snapshots and installed profiles. It is private to the user.
	DataDir string `json:"data_dir"`
	// CacheDir holds compiled modules and kept results, which can always be made again.
	CacheDir    string `json:"cache_dir"`
	PolicyPath  string `json:"model_policy_path"`
	TTLSeconds  int    `json:"orchestration_ttl_seconds"`
	MaxSessions int    `json:"orchestration_max_sessions"`
	// SandboxCommand starts the container in which proofs run. The default is bubblewrap.
	SandboxCommand string `json:"sandbox_command,omitempty"`
	// Server is the URL of the team's server, if there is one, and Token the credential for it.
	Server string `json:"server,omitempty"`
	Token  string `json:"-"`
}

// Defaults returns the settings for a data folder, with nothing taken from the environment.
func Defaults(dataDir string) Settings {
	return Settings{
		DataDir:     dataDir,
		CacheDir:    filepath.Join(dataDir, "cache"),
		PolicyPath:  filepath.Join(dataDir, "model-policy.json"),
		TTLSeconds:  1800,
		MaxSessions: 100,
	}
}

// FromEnv returns the defaults, overridden by the QA_ORCHESTRATOR_ variables.
func FromEnv() (Settings, error) {
	dataDir := os.Getenv("QA_ORCHESTRATOR_DATA_DIR")
	if dataDir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return Settings{}, fault.Errorf("%w; set QA_ORCHESTRATOR_DATA_DIR to a private folder", err)
		}
		dataDir = filepath.Join(home, ".qa-orchestrator")
	}
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return Settings{}, err
	}
	s := Defaults(dataDir)
	s.CacheDir = cmp.Or(os.Getenv("QA_ORCHESTRATOR_CACHE_DIR"), s.CacheDir)
	s.PolicyPath = cmp.Or(os.Getenv("QA_ORCHESTRATOR_MODEL_POLICY_PATH"), s.PolicyPath)
	s.SandboxCommand = os.Getenv("QA_ORCHESTRATOR_SANDBOX_COMMAND")
	s.Server, s.Token = strings.TrimSpace(os.Getenv("QA_ORCHESTRATOR_SERVER")), strings.TrimSpace(os.Getenv("QA_ORCHESTRATOR_TOKEN"))
	return s, cmp.Or(
		readPositive("QA_ORCHESTRATOR_ORCHESTRATION_TTL_SECONDS", &s.TTLSeconds),
		readPositive("QA_ORCHESTRATOR_ORCHESTRATION_MAX_SESSIONS", &s.MaxSessions),
	)
}

// Lease is how long a session stays live after a write.
func (s Settings) Lease() time.Duration { return time.Duration(s.TTLSeconds) * time.Second }

func readPositive(name string, into *int) error {
	text := os.Getenv(name)
	if text == "" {
		return nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return fault.Errorf("%s is %q; set it to a whole number above 0, or unset it", name, text)
	}
	*into = int(n)
	return nil
}
