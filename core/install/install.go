package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const hostCommandLimit = time.Minute

// Request says where and how to register the server.
type Request struct {
	Host string
	// Scope defaults to what suits the host.
	Scope Scope
	// Repository is the project's folder. For a user it becomes the server's default repository.
	Repository string
	// ServerFlags follow "qa-orch mcp". Nil keeps those of an earlier entry.
	ServerFlags []string
	DryRun      bool
}

// Action is what an installation does to a host's settings.
type Action string

// The actions.
const (
	Add       Action = "add"
	Update    Action = "update"
	Unchanged Action = "unchanged"
)

// Installation says what was done, or in a dry run what would be.
type Installation struct {
	Host   string `json:"host"`
	Scope  Scope  `json:"scope"`
	File   string `json:"file"`
	Action Action `json:"action"`
	DryRun bool   `json:"dry_run"`
	Server Server `json:"server"`
	// HostCommand is the host's own command that makes the change. Without one, File is edited.
	HostCommand []string `json:"host_command,omitempty"`
}

// Install registers this program with a host. It changes nothing but the server's own entry.
func Install(ctx context.Context, request Request) (*Installation, error) {
	h, err := find(request.Host)
	if err != nil {
		return nil, err
	}
	if err := request.complete(h); err != nil {
		return nil, err
	}
	path, err := h.file(request.Scope, request.Repository)
	if err != nil {
		return nil, err
	}
	settings, err := h.read(path)
	if err != nil {
		return nil, err
	}
	server, err := wantedServer(request, settings.server)
	if err != nil {
		return nil, err
	}
	plan := &Installation{Host: h.title, Scope: request.Scope, File: path, Action: Add, DryRun: request.DryRun, Server: server}
	switch {
	case server.equal(settings.server):
		plan.Action = Unchanged
		return plan, nil
	case settings.server != nil:
		plan.Action = Update
	}
	// Claude Code cannot change an entry, only remove it with all that the user put there.
	if h.addCommand != nil && (plan.Action == Add || h.key == "") {
		plan.HostCommand = h.addCommand(request.Scope, server)
		return plan, plan.runHostCommand(ctx, settings, request.Repository)
	}
	edited, err := h.withServer(settings.text, server)
	if err != nil || plan.DryRun {
		return plan, err
	}
	return plan, settings.replace(edited)
}

func (r *Request) complete(h host) (err error) {
	r.Scope = cmp.Or(r.Scope, h.defaultScope, User)
	if r.Repository == "" {
		return nil
	}
	if info, err := os.Stat(r.Repository); err != nil || !info.IsDir() {
		return fault.Errorf("%s is not a folder; check -C", r.Repository)
	}
	r.Repository, err = filepath.Abs(r.Repository)
	return err
}

func (plan *Installation) runHostCommand(ctx context.Context, before *settings, dir string) error {
	byHand := fault.Errorf("%s would drop the comments or settings that you gave the %s entry of %s; "+
		"remove the entry, or edit it yourself to match %s", plan.Host, serverName, plan.File, encode(plan.Server))
	if before.customized {
		return byHand
	}
	if plan.DryRun {
		return nil
	}
	program, err := exec.LookPath(plan.HostCommand[0])
	if err != nil {
		return fault.Errorf("%s was not found on PATH; install %s, and run this again", plan.HostCommand[0], plan.Host)
	}
	ctx, cancel := context.WithTimeout(ctx, hostCommandLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, plan.HostCommand[1:]...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s did not add the server (%w). Fix what it reports, and run this again:\n%s", plan.Host, err, output)
	}
	if after, err := os.ReadFile(plan.File); err == nil && plan.Action == Update && commentMarks(after) < commentMarks(before.text) {
		return cmp.Or(before.replace(before.text), byHand)
	}
	return nil
}

func commentMarks(toml []byte) int { return bytes.Count(toml, []byte("#")) }
