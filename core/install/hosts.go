// Package install registers the MCP server with coding agents. See docs/reference/hosts.md.
package install

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// serverName is what hosts call the server, and so the prefix of its tools there.
const serverName = "qa-orch"

// Scope is whose settings hold a registration.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// host says where one coding agent keeps its MCP servers.
type host struct {
	name, title string
	// userFile and projectFile are empty where the host has no such scope. projectFile is relative.
	userFile, projectFile string
	defaultScope          Scope
	// key is the member of a JSON settings file that lists the servers. Only Codex, which has TOML, lacks one.
	key string
	// typed says that an entry must name its transport.
	typed bool
	// addCommand, if set, is the host's own way to add a server.
	addCommand func(Scope, Server) []string
}

func known() []host {
	home, _ := os.UserHomeDir()
	settings, _ := os.UserConfigDir()
	in := func(dir, path string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, path)
	}
	return []host{
		{
			name: "codex", title: "Codex", addCommand: codexAdd,
			userFile: in(cmp.Or(os.Getenv("CODEX_HOME"), in(home, ".codex")), "config.toml"),
		},
		{
			name: "claude", title: "Claude Code", key: "mcpServers", addCommand: claudeAdd,
			userFile: in(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), projectFile: ".mcp.json",
		},
		{
			name: "cursor", title: "Cursor", key: "mcpServers",
			userFile: in(home, ".cursor/mcp.json"), projectFile: ".cursor/mcp.json",
		},
		{
			name: "vscode", title: "VS Code", key: "servers", typed: true, defaultScope: Project,
			userFile: in(settings, "Code/User/mcp.json"), projectFile: ".vscode/mcp.json",
		},
		{
			name: "gemini", title: "Gemini CLI", key: "mcpServers",
			userFile: in(home, ".gemini/settings.json"), projectFile: ".gemini/settings.json",
		},
		{
			name: "claude-desktop", title: "Claude Desktop", key: "mcpServers",
			userFile: desktopFile(in(settings, desktopSettings)),
		},
	}
}

const desktopSettings = "Claude/claude_desktop_config.json"

// desktopFile allows for Claude Desktop's Store build on Windows, whose own copy of the settings hides the usual file.
// Where it has none yet it reads the usual one, which a new copy would then hide.
func desktopFile(usual string) string {
	local := os.Getenv("LOCALAPPDATA")
	apps, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*") // The pattern is sound.
	files := lists.Map(apps, func(app string) string { return filepath.Join(local, app, "LocalCache/Roaming", desktopSettings) })
	files = append(files, usual)
	return files[max(0, slices.IndexFunc(files, func(path string) bool { _, err := os.Stat(path); return err == nil }))]
}

func codexAdd(_ Scope, server Server) []string {
	return server.appendTo("codex", "mcp", "add", serverName)
}

func claudeAdd(scope Scope, server Server) []string {
	return server.appendTo("claude", "mcp", "add", "--scope", string(scope), serverName)
}

// Names lists the hosts that Install knows.
func Names() []string { return lists.Map(known(), func(h host) string { return h.name }) }

// find takes a host's name, or its title with hyphens, such as claude-code.
func find(name string) (host, error) {
	for _, h := range known() {
		if strings.EqualFold(name, h.name) || strings.EqualFold(name, strings.ReplaceAll(h.title, " ", "-")) {
			return h, nil
		}
	}
	return host{}, fault.Errorf("unknown host %q; choose from %s", name, strings.Join(Names(), ", "))
}

func (h host) file(scope Scope, projectDir string) (string, error) {
	switch {
	case scope != User && scope != Project:
		return "", fault.Errorf("unknown scope %q; use %s or %s", scope, User, Project)
	case scope == User && h.userFile == "":
		return "", fault.Errorf("the home folder is unknown; set HOME")
	case scope == User:
		return h.userFile, nil
	case h.projectFile == "":
		return "", fault.Errorf("%s can be set up only for a user; leave out --scope", h.title)
	default:
		return filepath.Abs(filepath.Join(projectDir, h.projectFile))
	}
}

// Registration is the server's entry in one host's settings.
type Registration struct {
	Host   string
	Scope  Scope
	Server Server
}

// Registered finds the server in the user's settings and the project's. It passes over files that it cannot read.
func Registered(projectDir string) (found []Registration) {
	for _, h := range known() {
		for _, scope := range []Scope{User, Project} {
			path, err := h.file(scope, projectDir)
			if err != nil {
				continue
			}
			if settings, err := h.read(path); err == nil && settings.server != nil {
				found = append(found, Registration{h.name, scope, *settings.server})
			}
		}
	}
	return found
}
