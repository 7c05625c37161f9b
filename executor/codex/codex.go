// Package codex runs jobs in the Codex CLI.
//
// Codex sends the instructions and skills that it finds in its home, whatever its flags say.
// So each job gets a private home, which shares only the user's login and provider.
package codex

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/process"
)

//go:embed config.toml
var jobConfig string

// Options say how to run Codex. The zero value runs it as the user would.
type Options struct {
	// Program defaults to codex, on the PATH.
	Program string
	// BaseURL replaces the provider in the user's settings with OpenAI's API at this address.
	BaseURL string
	// Env is the whole environment. The default is this process's.
	Env []string
}

// Executor runs Codex. Make one with New.
type Executor struct {
	path       string
	env        process.Environment
	connection connection
	login      login
	// shared maps names in a job's home to the user's files and folders that they stand for.
	shared  map[string]string
	renewal sync.Mutex
}

// New finds Codex and reads how the user connects it.
func New(options Options) (*Executor, error) {
	path, err := process.Find(cmp.Or(options.Program, "codex"), "install it with 'npm install -g @openai/codex'")
	if err != nil {
		return nil, err
	}
	e := &Executor{path: path, env: process.Inherit(options.Env)}
	userHome, err := e.env.SettingsDir("CODEX_HOME", ".codex")
	if err != nil {
		return nil, err
	}
	e.login = login(filepath.Join(userHome, "auth.json"))
	if e.connection, err = readConnection(filepath.Join(userHome, "config.toml")); err != nil {
		return nil, err
	}
	if options.BaseURL != "" {
		e.connection.Provider, e.connection.BaseURL = "", options.BaseURL
	}
	e.env = append(e.env, e.connection.narrow()...)
	e.shareCloudLogins(userHome)
	return e, nil
}

// Identify asks Codex for its version.
func (e *Executor) Identify(ctx context.Context) (executor.Identity, error) {
	version, err := e.run(ctx, executor.Job{}, func(string) process.Command {
		return process.Command{Args: []string{"--version"}}
	})
	connection, _ := toml.Marshal(e.connection) // It was read from TOML.
	return executor.Identity{Name: "codex", Version: string(version) + string(connection) + e.env.Get("OPENAI_BASE_URL")}, err
}

// Execute runs one job.
func (e *Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	if e.connection.usesLogin() {
		if err := e.checkLogin(); err != nil {
			return executor.Result{}, err
		}
		// A refresh token works once, so a job that will renew the login runs alone.
		e.renewal.Lock()
		if e.env.Get("CODEX_API_KEY") == "" && e.login.isDueForRenewal() {
			defer e.renewal.Unlock()
		} else {
			e.renewal.Unlock()
		}
	}
	var turn transcript
	_, err := e.run(ctx, job, func(schemaPath string) process.Command {
		return process.Command{Stdin: job.Prompt, WatchStdout: turn.read, WatchStderr: findToolCall, Args: []string{
			"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules",
			"--sandbox", "read-only", "--output-schema", schemaPath, "-",
		}}
	})
	return turn.result(err, e.lacksLogin())
}

// run runs a command of Codex's under a private home that is set up for the job.
func (e *Executor) run(ctx context.Context, job executor.Job, command func(schemaPath string) process.Command) ([]byte, error) {
	home, err := os.MkdirTemp("", "qa-orch-codex-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)

	settings, err := toml.Marshal(struct {
		Model     string `toml:"model,omitempty"`
		Reasoning string `toml:"model_reasoning_effort,omitempty"`
		connection
	}{job.Name, job.Reasoning, e.connection})
	schemaPath := filepath.Join(home, "schema.json")
	err = cmp.Or(err,
		os.WriteFile(filepath.Join(home, "config.toml"), append([]byte(jobConfig), settings...), 0o600),
		os.WriteFile(schemaPath, job.OutputSchema, 0o600),
		e.login.shareWith(home),
	)
	if err != nil {
		return nil, err
	}
	for name, target := range e.shared {
		_ = os.Symlink(target, filepath.Join(home, name)) // Windows lets few users make one; a login that is missed then says so.
	}
	cmd := command(schemaPath)
	cmd.Path = e.path
	cmd.Env = append(process.Inherit(e.env), "HOME="+home, "USERPROFILE="+home, "CODEX_HOME="+home, logToolCalls)
	return cmd.Run(ctx)
}
