// Package claude runs jobs in the Claude Code CLI.
//
// Claude Code keeps the user's home, so that every kind of login works. Flags turn off
// the instructions, hooks, skills, MCP servers and tools that it would load from there.
package claude

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/process"
)

//go:embed system.md
var systemPrompt string

// Options say how to run Claude Code. The zero value runs it as the user would.
type Options struct {
	// Program defaults to claude, on the PATH.
	Program string
	// BaseURL replaces the address of Anthropic's API.
	BaseURL string
	// Env is the whole environment. The default is this process's.
	Env []string
}

// Executor runs Claude Code. Make one with New.
type Executor struct {
	path string
	env  process.Environment
	// settings is the JSON of the user's settings that a job keeps.
	settings string
}

// New finds Claude Code and reads how the user connects it.
func New(options Options) (*Executor, error) {
	path, err := process.Find(cmp.Or(options.Program, "claude"), "install Claude Code, and log in to it once")
	if err != nil {
		return nil, err
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".cmd" || extension == ".bat" {
		return nil, fault.Errorf("%s is a batch file, whose shell would interpret the schema; run 'claude install' for the native program", path)
	}
	e := &Executor{path: path, env: process.Inherit(options.Env)}
	if err := e.readConnection(); err != nil {
		return nil, err
	}
	if options.BaseURL != "" {
		e.env = append(e.env, "ANTHROPIC_BASE_URL="+options.BaseURL)
	}
	e.env = append(e.env,
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // Otherwise "@/path" in a diff sends that local file to the model.
		"CLAUDE_CODE_MAX_RETRIES=0",         // The supervisor retries, and keeps the ledger.
		"CLAUDECODE=",                       // A review that Claude Code started is no nested session.
	)
	return e, nil
}

// Identify asks Claude Code for its version.
func (e *Executor) Identify(ctx context.Context) (executor.Identity, error) {
	version, err := process.Command{Path: e.path, Env: e.env, Args: []string{"--version"}}.Run(ctx)
	choices := lists.Where(e.env, choosesModel)
	slices.Sort(choices)
	return executor.Identity{Name: "claude", Version: string(version) + systemPrompt + e.settings + strings.Join(choices, "\n")}, err
}

// Execute runs one job.
func (e *Executor) Execute(ctx context.Context, job executor.Job) (executor.Result, error) {
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--json-schema", withOptionalRoot(job.OutputSchema),
		"--system-prompt", systemPrompt, "--tools", "", "--permission-mode", "dontAsk", "--max-turns", "6",
		"--safe-mode", "--setting-sources", "", "--settings", e.settings,
		"--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
	}
	if job.Name != "" {
		args = append(args, "--model="+job.Name)
	}
	if job.Reasoning != "" {
		args = append(args, "--effort="+job.Reasoning)
	}
	var turn transcript
	_, err := process.Command{Path: e.path, Args: args, Env: e.env, Stdin: job.Prompt, WatchStdout: turn.read}.Run(ctx)
	return turn.result(err)
}

// withOptionalRoot lets an answer leave out its top-level fields, as one that only asks for code does.
// Claude Code checks an answer after it is written, and would pay for the whole prompt again to have them added.
func withOptionalRoot(schema json.RawMessage) string {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(schema, &keywords) == nil {
		delete(keywords, "required")
		schema, _ = json.Marshal(keywords) // It was read from JSON.
	}
	return string(schema)
}
