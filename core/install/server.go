package install

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Server says how a host starts the server.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

func (s Server) equal(other *Server) bool {
	return other != nil && s.Command == other.Command && slices.Equal(s.Args, other.Args) && maps.Equal(s.Env, other.Env)
}

// appendTo completes an "mcp add" command. Codex and Claude Code take the same form.
func (s Server) appendTo(command ...string) []string {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		command = append(command, "--env", name+"="+s.Env[name])
	}
	return append(append(command, "--", s.Command), s.Args...)
}

// wantedServer describes this program, and keeps what the user set in an earlier entry unless the request says otherwise.
func wantedServer(request Request, earlier *Server) (s Server, err error) {
	if s.Command, err = program(request.Scope); err != nil {
		return s, err
	}
	s.Args, s.Env = append([]string{"mcp"}, request.ServerFlags...), map[string]string{}
	pinned := request.Scope == User && request.Repository != ""
	if pinned {
		s.Args = append(s.Args, "-C", request.Repository)
	}
	if earlier != nil {
		maps.Copy(s.Env, earlier.Env)
		if request.ServerFlags == nil && !pinned && len(earlier.Args) > 0 && earlier.Args[0] == "mcp" {
			s.Args = earlier.Args
		}
	}
	if request.Scope == User { // A project's file is shared, and these name one person's folders.
		err = addEnvironment(s.Env)
	}
	return s, err
}

// program is this program's path. A link to it on PATH is better, since that outlives an upgrade,
// and in a project's file the bare name is better still, since that works for the whole team.
func program(scope Scope) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath(serverName)
	selfInfo, _ := os.Stat(self)
	onPathInfo, _ := os.Stat(onPath)
	switch {
	case !os.SameFile(selfInfo, onPathInfo):
		return self, nil
	case scope == Project:
		return serverName, nil
	default:
		return filepath.Abs(onPath)
	}
}

// addEnvironment copies the settings in force, because Codex and desktop programs do not pass the shell's variables on.
// Credentials stay out, as a host's settings may be committed.
func addEnvironment(env map[string]string) (err error) {
	credentials := []string{"QA_ORCHESTRATOR_TOKEN", "QA_ORCHESTRATOR_DATABASE_URL", "QA_ORCHESTRATOR_OIDC_CLIENT_SECRET"}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(name, "QA_ORCHESTRATOR_") || value == "" || slices.Contains(credentials, name) {
			continue
		}
		if strings.HasSuffix(name, "_DIR") || strings.HasSuffix(name, "_PATH") {
			if value, err = filepath.Abs(value); err != nil {
				return err
			}
		}
		env[name] = value
	}
	return nil
}
